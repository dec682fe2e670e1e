// Each entity's degree in each layer, and the share of that layer's facts that name it.
{{param_hide_prior}}
{{each_claim}}
WITH c, head({{answer_layers}}) AS answer
CALL (c) {
  MATCH (c)-[:MENTIONS]->(s:Entity)-[f:FACT]->(o:Entity)
  WHERE {{f_is_shown}}
  WITH f.layer AS layer,
       collect(CASE WHEN o.property OR o = s THEN [s.name] ELSE [s.name, o.name] END) AS facts
  UNWIND facts AS names
  UNWIND names AS entity
  RETURN layer, entity, size(facts) AS total, count(*) AS degree
}
RETURN c.text AS claim, c.id AS claim_id, layer,
       CASE WHEN layer = answer THEN 'answer' ELSE 'reading' END AS kind,
       entity, degree, toFloat(degree) / total AS centrality
ORDER BY claim, layer, degree DESC, entity
