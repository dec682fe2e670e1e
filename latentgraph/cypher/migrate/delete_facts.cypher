// Deletes the facts of a claim that its text no longer gives.
MATCH (c:Claim {lg_id: $lg_id})-[:MENTIONS]->(s:Entity)-[f:FACT]->(o:Entity)
WITH c, s, f, o
WHERE s.lg_id IS NOT NULL AND o.lg_id IS NOT NULL AND f.claim = c.id AND f.key IS NOT NULL
  AND NOT [f.layer, f.key] IN $facts
DELETE f
