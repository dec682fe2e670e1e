// The claims of a run, each with the digest of the rows that it was stored with.
MATCH (:Run {lg_id: $run})-[:HAS_CLAIM]->(c:Claim)
RETURN c.id AS id, c.digest AS digest
