// Facts that appear, disappear and return between consecutive readable layers.
// param hide_prior = false: leave out the facts that the controls give too
UNWIND CASE WHEN $claim IS NOT NULL THEN [$claim]
       ELSE COLLECT { MATCH (:Run {lg_id: $run})-[:HAS_CLAIM]->(c) RETURN c.id } END AS id
MATCH (c:Claim {lg_id: $run + '/' + id}) USING INDEX SEEK c:Claim(lg_id)
WITH c, COLLECT {
  MATCH (c)-[:HAS_READING]->(r:Reading)
  WHERE r.kind = 'reading' AND r.facts > 0
  RETURN r.layer AS layer ORDER BY layer
} AS readable
// One row for each distinct fact, with the layers that hold it.
CALL (c, readable) {
  MATCH (c)-[:MENTIONS]->(s:Entity)-[f:FACT]->(o:Entity)
  WHERE f.layer IN readable AND NOT ($hide_prior AND coalesce(f.prior, false))
  WITH s, f, o ORDER BY f.layer
  RETURN s, o, f.key AS key, head(collect(f)) AS first, collect(f.layer) AS held
}
UNWIND [i IN range(0, size(readable) - 1)
        WHERE (readable[i] IN held) <> (i > 0 AND readable[i - 1] IN held)] AS i
RETURN c.text AS claim, c.id AS claim_id, readable[i] AS layer,
       CASE WHEN i > 0 THEN readable[i - 1] END AS previous,
       CASE WHEN readable[i] = held[0] THEN 'appears'
            WHEN readable[i] IN held THEN 'returns'
            ELSE 'disappears' END AS change,
       s.name AS subject, first.relation AS relation, o.name AS object, first.negated AS negated,
       first.extra AS extra
ORDER BY claim, layer, change, key
