// Each claim with its gold label, the model's answer, and how many layers gave a fact.
{{each_claim}}
WITH c, [(c)-[:HAS_READING]->(r) | r] AS readings
WITH c, readings, head([r IN readings WHERE r.kind = 'answer']) AS answer
RETURN c.text AS claim, c.id AS claim_id, c.gold AS gold, answer.label AS answer,
       answer.p_true AS p_true,
       size([r IN readings WHERE r.kind = 'reading' AND r.facts > 0]) AS readable
ORDER BY claim
