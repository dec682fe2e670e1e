// Deletes the given claims, all that hangs on them, and the concepts that only they used.
UNWIND $ids AS id
{{claim_with_id}}
OPTIONAL MATCH (c)-->(part)
WHERE part.lg_id STARTS WITH c.lg_id + '/'
OPTIONAL MATCH (part)-[:REFERS_TO]->(concept:Concept)
WHERE concept.lg_id IS NOT NULL
WITH collect(DISTINCT part) + collect(DISTINCT c) AS doomed, collect(DISTINCT concept) AS concepts
{{delete_doomed}}
