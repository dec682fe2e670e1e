// Each claim with its gold label, the model's answer, and how many layers gave a fact.
UNWIND CASE WHEN $claim IS NOT NULL THEN [$claim]
       ELSE COLLECT { MATCH (:Run {lg_id: $run})-[:HAS_CLAIM]->(c) RETURN c.id } END AS id
MATCH (c:Claim {lg_id: $run + '/' + id}) USING INDEX SEEK c:Claim(lg_id)
WITH c, [(c)-[:HAS_READING]->(r) | r] AS readings
WITH c, readings, head([r IN readings WHERE r.kind = 'answer']) AS answer
RETURN c.text AS claim, c.id AS claim_id, c.gold AS gold, answer.label AS answer,
       answer.p_true AS p_true,
       size([r IN readings WHERE r.kind = 'reading' AND r.facts > 0]) AS readable
ORDER BY claim
