// Each entity's degree in each layer, and the share of that layer's facts that name it.
// param hide_prior = false: leave out the facts that the controls give too
UNWIND CASE WHEN $claim IS NOT NULL THEN [$claim]
       ELSE COLLECT { MATCH (:Run {lg_id: $run})-[:HAS_CLAIM]->(c) RETURN c.id } END AS id
MATCH (c:Claim {lg_id: $run + '/' + id}) USING INDEX SEEK c:Claim(lg_id)
WITH c, head([(c)-[:HAS_READING]->(r:Reading) WHERE r.kind = 'answer' | r.layer]) AS answer
CALL (c) {
  MATCH (c)-[:MENTIONS]->(s:Entity)-[f:FACT]->(o:Entity)
  WHERE NOT ($hide_prior AND coalesce(f.prior, false))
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
