// The facts that only one of two runs gives for a claim, in the layers that both have read.
// Answers are compared with each other, whatever the models' depths.
// The parameter `other` is the name of the run to compare with.
{{param_hide_prior}}
{{each_claim}}
WITH c, id
MATCH (twin:Claim {lg_id: $other + '/' + id}) USING INDEX SEEK twin:Claim(lg_id)
UNWIND [[c, twin], [twin, c]] AS pair
WITH c, pair[0] AS here, pair[1] AS there
WITH c, here,
     [(here)-[:HAS_READING]->(r:Reading) WHERE r.kind = 'answer' | r.layer] AS answer,
     [(there)-[:HAS_READING]->(r:Reading) WHERE r.kind = 'answer' | r.layer] AS their_answer,
     [(there)-[:HAS_READING]->(r:Reading) WHERE r.kind = 'reading' | r.layer] AS their_layers,
     [(there)-[:MENTIONS]->(:Entity)-[f:FACT]->() | [f.layer, f.key]] AS their_facts
MATCH (here)-[:MENTIONS]->(s:Entity)-[f:FACT]->(o:Entity)
WHERE {{f_is_shown}}
WITH c, here, s, f, o, their_facts, f.layer IN answer AS answered,
     CASE WHEN f.layer IN answer THEN head(their_answer)
          WHEN f.layer IN their_layers THEN f.layer END AS counterpart
WHERE counterpart IS NOT NULL AND NOT [counterpart, f.key] IN their_facts
RETURN c.text AS claim, c.id AS claim_id, f.layer AS layer,
       CASE WHEN answered THEN 'answer' ELSE 'reading' END AS kind, here.run AS only_in,
       s.name AS subject, f.relation AS relation, o.name AS object, f.negated AS negated,
       f.extra AS extra
ORDER BY claim, kind DESC, layer, only_in, f.position
