// The claims of a run, with all that a search or a kept finding depends on.
MATCH (run:Run {lg_id: $run})
WITH run, COUNT { (run)-[:HAS_CONTROL]->() } AS controls
MATCH (run)-[:HAS_CLAIM]->(c:Claim)
RETURN c.id AS claim_id, c.text AS claim, c.source_id AS source_id, c.digest AS digest, controls
