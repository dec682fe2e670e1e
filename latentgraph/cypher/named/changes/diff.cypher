// The facts that only one of two runs gives for a claim, in the layers that both have read.
// Answers are compared with each other, whatever the models' depths.
// The parameter `other` is the name of the run to compare with.
{{param_hide_prior}}
{{each_claim}}
WITH c, id
MATCH (twin:Claim {lg_id: $other + '/' + id}) USING INDEX SEEK twin:Claim(lg_id)
{{facing_facts}}
  AND NOT [faced, f.key] IN their_facts
RETURN c.text AS claim, c.id AS claim_id, f.layer AS layer, kind, here.run AS only_in,
       s.name AS subject, f.relation AS relation, o.name AS object, f.negated AS negated,
       f.extra AS extra, f.prior AS prior
ORDER BY claim, kind DESC, layer, only_in, f.position
