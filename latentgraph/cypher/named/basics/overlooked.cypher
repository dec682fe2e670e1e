// Claims that the probe gets right and the model's answer gets wrong (after `truth score`).
// param layer = null (a whole number): the probe's layer; by default the best one, chosen without the claim
{{each_claim}}
WITH c, [(c)-[:HAS_READING]->(r) | r] AS readings, coalesce($layer, c.probe_layer) AS layer
WITH c, head([r IN readings WHERE r.kind = 'answer']) AS answer,
     head([r IN readings WHERE r.layer = layer]) AS probed
WHERE answer.label <> c.gold
  AND CASE WHEN c.gold THEN probed.probe_p_true > 0.5 ELSE probed.probe_p_true < 0.5 END
RETURN c.text AS claim, c.id AS claim_id, c.gold AS gold, answer.label AS answer,
       answer.p_true AS p_true, probed.layer AS layer, probed.probe_p_true AS probe_p_true
ORDER BY claim
