// The first and the last layer that hold each fact, and its highest confidence.
// The answer and negated facts are left out. Only the method `entities` gives a confidence.
{{param_hide_prior}}
{{each_claim}}
WITH c, {{answer_layers}} AS answer
CALL (c, answer) {
  MATCH (c)-[:MENTIONS]->(s:Entity)-[f:FACT]->(o:Entity)
  WHERE NOT f.negated AND NOT f.layer IN answer AND {{f_is_shown}}
  RETURN s.name AS subject, f.relation AS relation, o.name AS object,
         min(f.layer) AS first_layer, max(f.layer) AS last_layer, max(f.confidence) AS confidence
}
RETURN c.text AS claim, c.id AS claim_id, subject, relation, object, first_layer, last_layer,
       confidence
ORDER BY claim, first_layer, subject, relation, object
