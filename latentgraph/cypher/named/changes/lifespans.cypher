// The layers in which each entity is named, and whether the answer names it.
// param hide_prior = false: leave out the facts that the controls give too
UNWIND CASE WHEN $claim IS NOT NULL THEN [$claim]
       ELSE COLLECT { MATCH (:Run {lg_id: $run})-[:HAS_CLAIM]->(c) RETURN c.id } END AS id
MATCH (c:Claim {lg_id: $run + '/' + id}) USING INDEX SEEK c:Claim(lg_id)
WITH c, head([(c)-[:HAS_READING]->(r:Reading) WHERE r.kind = 'answer' | r.layer]) AS answer
MATCH (c)-[:MENTIONS]->(e:Entity)
WHERE NOT e.property
WITH c, e, answer, COLLECT {
  MATCH (e)-[f:FACT]-()
  WHERE NOT ($hide_prior AND coalesce(f.prior, false))
  RETURN DISTINCT f.layer AS layer ORDER BY layer
} AS named
WHERE size(named) > 0
WITH c, e, named, [layer IN named WHERE answer IS NULL OR layer <> answer] AS layers
RETURN c.text AS claim, c.id AS claim_id, e.name AS entity, e.in_claim AS in_claim,
       head(layers) AS first_layer, last(layers) AS last_layer, layers,
       size(layers) < size(named) AS in_answer
ORDER BY claim, named[0], entity
