// Adds the controls that a run lacks, and makes their facts prior. No row means that the run is gone.
MATCH (run:Run {lg_id: $run})
WHERE run.deleting IS NULL
CALL (run) {
  WITH run, [(run)-[:HAS_CONTROL]->(old) | old.lg_id] AS known
  UNWIND [row IN $controls WHERE NOT row.lg_id IN known] AS row
  CREATE (run)-[:HAS_CONTROL]->(c:Control)
  SET c = row
}
CALL () {
  UNWIND $tallies AS row
  MERGE (tally:Tally {lg_id: row.lg_id})
  WITH row, tally, coalesce(tally.claims, []) AS earlier
  SET tally += {run: $run, key: row.key, prior: true, claims: null, shared_names: null}
  WITH row, earlier
  {{mark_earlier}}
}
RETURN run.name AS run
