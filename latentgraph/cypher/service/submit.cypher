// Queues claims for the ingest service, failed ones again too. No row means that the run is gone.
MATCH (run:Run {lg_id: $run})
WHERE run.deleting IS NULL
CALL {
  WITH run
  UNWIND $claims AS row
  MERGE (s:Submission {lg_id: $run + '/submitted/' + row.id})
  ON CREATE SET s.submitted = timestamp()
  SET s.crashes = CASE WHEN s.state = 'pending' THEN s.crashes END
  SET s += row, s.state = 'pending', s.cause = null
  WITH run, s WHERE NOT EXISTS { (s)<-[:HAS_SUBMISSION]-() }
  CREATE (run)-[:HAS_SUBMISSION]->(s)
}
RETURN run.name AS run
