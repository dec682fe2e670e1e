// The layers in which each entity is named, and whether the answer names it.
{{param_hide_prior}}
{{each_claim}}
WITH c, head({{answer_layers}}) AS answer
MATCH (c)-[:MENTIONS]->(e:Entity)
WHERE NOT e.property
WITH c, e, answer, COLLECT {
  MATCH (e)-[f:FACT]-()
  WHERE {{f_is_shown}}
  RETURN DISTINCT f.layer AS layer ORDER BY layer
} AS named
WHERE size(named) > 0
WITH c, e, named, [layer IN named WHERE answer IS NULL OR layer <> answer] AS layers
RETURN c.text AS claim, c.id AS claim_id, e.name AS entity, e.in_claim AS in_claim,
       head(layers) AS first_layer, last(layers) AS last_layer, layers,
       size(layers) < size(named) AS in_answer
ORDER BY claim, named[0], entity
