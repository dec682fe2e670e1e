// Where each claim's label flips, and the layer from which it no longer does.
// Readings that wrote no label are passed over.
{{each_claim}}
WITH c, head([(c)-[:HAS_READING]->(r:Reading) WHERE r.kind = 'answer' | r.label]) AS answer,
     COLLECT {
       MATCH (c)-[:HAS_READING]->(r:Reading)
       WHERE r.kind = 'reading' AND r.label IS NOT NULL
       RETURN r ORDER BY r.layer
     } AS labelled
WITH c, answer, head(labelled) AS first, last(labelled) AS final,
     [i IN range(1, size(labelled) - 1)
      WHERE labelled[i].label <> labelled[i - 1].label | labelled[i].layer] AS flips
RETURN c.text AS claim, c.id AS claim_id, c.gold AS gold, answer,
       first.label AS first_label, final.label AS last_label, flips,
       coalesce(last(flips), first.layer) AS settles, final.label = answer AS agrees
ORDER BY claim
