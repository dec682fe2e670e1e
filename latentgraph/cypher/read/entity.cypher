// A claim of the run, or the given claim, that has an entity with this key.
{{each_claim}}
MATCH (c)-[:MENTIONS]->(e:Entity)
WHERE e.key = $key
RETURN c.id AS claim_id LIMIT 1
