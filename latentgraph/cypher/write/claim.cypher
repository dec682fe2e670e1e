// Adds one claim with all its parts, unless the run has it. No row means that the run is gone.
MATCH (run:Run {lg_id: $run})
WHERE run.deleting IS NULL
OPTIONAL MATCH (old:Claim {lg_id: $claim.lg_id})
CALL {
  WITH run, old
  WITH run, old WHERE old IS NULL
  CREATE (run)-[:HAS_CLAIM]->(c:Claim)
  SET c = $claim
  FOREACH (row IN $readings | CREATE (c)-[:HAS_READING]->(r:Reading) SET r = row)
  FOREACH (row IN $attention | CREATE (c)-[:HAS_ATTENTION]->(a:Attention) SET a = row)
  FOREACH (row IN $curves | CREATE (c)-[:HAS_CURVE]->(k:Curve) SET k = row)
  WITH c
  {{tally}}
  UNWIND $entities AS row
  MERGE (concept:Concept {lg_id: row.concept})
  ON CREATE SET concept.key = row.properties.key
  CREATE (c)-[:MENTIONS]->(e:Entity)-[:REFERS_TO]->(concept)
  SET e = row.properties
  WITH prior, collect(e) AS entities
  UNWIND $facts AS row
  WITH prior, row, entities[row.source] AS source, entities[row.target] AS target
  CREATE (source)-[f:FACT]->(target)
  SET f = row.properties, {{f_gets_its_mark}}
}
RETURN run.name AS run
