// What the list of claims says of each: whether its answer is right, and its readable layers.
// An answer with no label is wrong, as in the report. A claim with no answer is neither.
{{each_claim}}
WITH c, [(c)-[:HAS_READING]->(r) | r] AS readings
WITH c, readings, head([r IN readings WHERE r.kind = 'answer']) AS answer
RETURN c.text AS claim, c.id AS claim_id, answer IS NOT NULL AS answered, answer.label AS answer,
       answer.layer AS answer_layer,
       CASE WHEN answer IS NOT NULL AND c.gold IS NOT NULL
            THEN coalesce(answer.label = c.gold, false) END AS correct,
       size([r IN readings WHERE r.kind = 'reading' AND r.facts > 0]) AS readable
ORDER BY claim
