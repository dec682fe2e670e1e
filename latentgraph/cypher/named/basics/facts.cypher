// Each distinct fact of each layer and of the answer, in the order of writing.
// param hide_prior = false: leave out the facts that the run's controls give too
UNWIND CASE WHEN $claim IS NOT NULL THEN [$claim]
       ELSE COLLECT { MATCH (:Run {lg_id: $run})-[:HAS_CLAIM]->(c) RETURN c.id } END AS id
MATCH (c:Claim {lg_id: $run + '/' + id}) USING INDEX SEEK c:Claim(lg_id)
WITH c, [(c)-[:HAS_READING]->(r) WHERE r.kind = 'answer' | r.layer] AS answers
MATCH (c)-[:MENTIONS]->(s:Entity)-[f:FACT]->(o:Entity)
WHERE NOT ($hide_prior AND coalesce(f.prior, false))
RETURN c.text AS claim, c.id AS claim_id, f.layer AS layer,
       CASE WHEN f.layer IN answers THEN 'answer' ELSE 'reading' END AS kind,
       s.name AS subject, f.relation AS relation, o.name AS object, f.negated AS negated,
       f.unary AS unary, f.prior AS prior, f.literal AS literal, f.extra AS extra
ORDER BY claim, layer, f.position
