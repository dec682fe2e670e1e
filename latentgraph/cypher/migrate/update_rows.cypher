// Brings a stored claim's rows up to date, and adds those that it lacks. Nodes and edges stay in
// place, so that probe scores and whatever other programs have attached to them are kept.
MATCH (c:Claim {lg_id: $claim.lg_id})
WITH c WHERE coalesce(c.digest, '') <> $claim.digest
SET c.digest = $claim.digest
WITH c
CALL (c) {
  MATCH (c)-[:HAS_READING]->(r:Reading)
  WITH r, head([row IN $readings WHERE row.lg_id = r.lg_id]) AS row
  WHERE row IS NOT NULL
  SET r += row
}
{{tally}}
UNWIND $entities AS row
MERGE (concept:Concept {lg_id: row.concept})
ON CREATE SET concept.key = row.properties.key
MERGE (c)-[:MENTIONS]->(e:Entity {lg_id: row.properties.lg_id})
MERGE (e)-[:REFERS_TO]->(concept)
SET e += row.properties
WITH prior, collect(e) AS entities
UNWIND $facts AS row
WITH prior, row, entities[row.source] AS source, entities[row.target] AS target
MERGE (source)-[f:FACT {layer: row.properties.layer, key: row.properties.key}]->(target)
SET f += row.properties, {{f_gets_its_mark}}
