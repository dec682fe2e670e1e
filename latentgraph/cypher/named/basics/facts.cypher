// Each distinct fact of each layer and of the answer, in the order of writing.
{{param_hide_prior}}
{{each_claim}}
WITH c, {{answer_layers}} AS answers
MATCH (c)-[:MENTIONS]->(s:Entity)-[f:FACT]->(o:Entity)
WHERE {{f_is_shown}}
RETURN c.text AS claim, c.id AS claim_id, f.layer AS layer,
       CASE WHEN f.layer IN answers THEN 'answer' ELSE 'reading' END AS kind,
       s.name AS subject, f.relation AS relation, o.name AS object, f.negated AS negated,
       f.unary AS unary, f.prior AS prior, f.literal AS literal, f.extra AS extra,
       f.confidence AS confidence
ORDER BY claim, layer, f.position
