// Deletes the entities of a claim that no fact names any more, and the concepts that only they used.
MATCH (c:Claim {lg_id: $lg_id})-[:MENTIONS]->(e:Entity)
WITH c, e WHERE e.lg_id STARTS WITH c.lg_id + '/' AND NOT e.key IN $entities
MATCH (e)-[:REFERS_TO]->(concept:Concept)
WHERE concept.lg_id IS NOT NULL
WITH collect(DISTINCT e) AS doomed, collect(DISTINCT concept) AS concepts
{{delete_doomed}}
