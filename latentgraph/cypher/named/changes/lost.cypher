// Facts that several layers hold and the answer does not. `layer` is the last that holds one.
// A claim with no readable answer has no rows. A truncated answer may merely have stopped short.
// Where facts come from curves, an answer with none is no failure to read, and counts too.
// param min_layers = 3: the fewest layers that must hold a fact
{{param_hide_prior}}
{{each_claim}}
MATCH (c)-[:HAS_READING]->(answer:Reading)
WHERE answer.kind = 'answer' AND (answer.facts > 0 OR {{has_curves}})
CALL (c) {
  MATCH (c)-[:MENTIONS]->(s:Entity)-[f:FACT]->(o:Entity)
  WHERE {{f_is_shown}}
  WITH s, f, o ORDER BY f.layer
  RETURN s, o, f.key AS key, head(collect(f)) AS first, collect(f.layer) AS layers
}
WITH c, answer, s, o, key, first, layers
WHERE size(layers) >= $min_layers AND NOT answer.layer IN layers
RETURN c.text AS claim, c.id AS claim_id, last(layers) AS layer, s.name AS subject,
       first.relation AS relation, o.name AS object, first.negated AS negated,
       first.extra AS extra, layers, first.in_claim AS in_claim,
       answer.status AS answer_status, first.prior AS prior
ORDER BY claim, size(layers) DESC, key
