// A fact and its negation, in one layer or in different ones, the answer included.
// `layer` is the first that states both or, if none does, the first by which both were stated.
// param hide_prior = false: leave out the facts that the controls give too
UNWIND CASE WHEN $claim IS NOT NULL THEN [$claim]
       ELSE COLLECT { MATCH (:Run {lg_id: $run})-[:HAS_CLAIM]->(c) RETURN c.id } END AS id
MATCH (c:Claim {lg_id: $run + '/' + id}) USING INDEX SEEK c:Claim(lg_id)
MATCH (c)-[:MENTIONS]->(s:Entity)-[f:FACT]->(o:Entity)
WHERE f.negated AND NOT ($hide_prior AND coalesce(f.prior, false))
WITH c, s, o, f ORDER BY f.layer
WITH c, s, o, f.atom AS atom, head(collect(f)) AS denial, collect(f.layer) AS denied
WITH c, s, o, atom, denial, denied, COLLECT {
  MATCH (s)-[f:FACT]->(o)
  WHERE f.key = atom AND NOT ($hide_prior AND coalesce(f.prior, false))
  RETURN f.layer AS layer ORDER BY layer
} AS asserted
WHERE size(asserted) > 0
WITH c, s, o, atom, denial, denied, asserted, [layer IN asserted WHERE layer IN denied] AS both
RETURN c.text AS claim, c.id AS claim_id,
       CASE WHEN size(both) > 0 THEN both[0]
            WHEN asserted[0] > denied[0] THEN asserted[0] ELSE denied[0] END AS layer,
       s.name AS subject, denial.relation AS relation, o.name AS object, denial.extra AS extra,
       asserted, denied, size(both) > 0 AS same_layer
ORDER BY claim, layer, atom
