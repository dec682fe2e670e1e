// Counts the claim `c` in the tally of each fact that it does not name, and gives `prior`: the keys
// of those that are prior. Until its fact is, a tally lists its claims, sorted, and the names that
// they all have. That makes it small, and the same in whatever order the claims came.
CALL (c) {
  UNWIND $tallies AS row
  MERGE (tally:Tally {lg_id: row.lg_id})
  WITH c, row, tally, coalesce(tally.claims, []) AS earlier,
       [name IN $names WHERE name IN coalesce(tally.shared_names, $names)] AS shared
  WITH row, tally, earlier, shared,
       [id IN earlier WHERE id < c.id] + [c.id] + [id IN earlier WHERE id > c.id] AS claims
  WITH row, tally, earlier, shared, claims, coalesce(tally.prior, false) OR size(claims) >=
       CASE WHEN size(shared) = 0 THEN $unrelated_claims ELSE $related_claims END AS is_prior
  SET tally += {run: $run, key: row.key, prior: is_prior,
                claims: CASE WHEN NOT is_prior THEN claims END,
                shared_names: CASE WHEN NOT is_prior THEN shared END}
  WITH row, earlier WHERE is_prior
  {{mark_earlier}}
  RETURN collect(row.key) AS prior
}
