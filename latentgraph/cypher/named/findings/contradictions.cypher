// A fact and its negation, in one layer or in different ones, the answer included.
// `layer` is the first that states both or, if none does, the first by which both were stated.
{{param_hide_prior}}
{{each_claim}}
MATCH (c)-[:MENTIONS]->(s:Entity)-[f:FACT]->(o:Entity)
WHERE f.negated AND {{f_is_shown}}
WITH c, s, o, f ORDER BY f.layer
WITH c, s, o, f.atom AS atom, head(collect(f)) AS denial, collect(f.layer) AS denied
WITH c, s, o, atom, denial, denied, COLLECT {
  MATCH (s)-[f:FACT]->(o)
  WHERE f.key = atom AND {{f_is_shown}}
  RETURN f.layer AS layer ORDER BY layer
} AS asserted
WHERE size(asserted) > 0
WITH c, s, o, atom, denial, denied, asserted, [layer IN asserted WHERE layer IN denied] AS both
RETURN c.text AS claim, c.id AS claim_id,
       CASE WHEN size(both) > 0 THEN both[0]
            WHEN asserted[0] > denied[0] THEN asserted[0] ELSE denied[0] END AS layer,
       s.name AS subject, denial.relation AS relation, o.name AS object, denial.extra AS extra,
       asserted, denied, size(both) > 0 AS same_layer,
       EXISTS { MATCH (s)-[f:FACT]->(o) WHERE f.atom = atom AND {{f_is_prior}} } AS prior
ORDER BY claim, layer, atom
