// The share of each layer's readings that leak an in-context example, by the rules of `leakage`.
// param hide_prior = false: leave out the facts that the controls give too
UNWIND CASE WHEN $claim IS NOT NULL THEN [$claim]
       ELSE COLLECT { MATCH (:Run {lg_id: $run})-[:HAS_CLAIM]->(c) RETURN c.id } END AS id
MATCH (c:Claim {lg_id: $run + '/' + id}) USING INDEX SEEK c:Claim(lg_id)
// Entity.example is already null where the claim is itself about that example.
WITH c, COLLECT {
  MATCH (c)-[:MENTIONS]->(e:Entity)
  WHERE e.example IS NOT NULL
  MATCH (e)-[f:FACT]-(other:Entity)
  WHERE NOT ($hide_prior AND coalesce(f.prior, false))
  // A common name, such as a country's, tells only in a fact with another example name.
  WITH DISTINCT e, f.layer AS layer,
       NOT e.common OR (other <> e AND other.example IS NOT NULL) AS telling
  RETURN {layer: layer, name: e.example, prompts: e.example_prompts, telling: telling}
} AS mentions
MATCH (c)-[:HAS_READING]->(r:Reading)
WITH c, r, mentions, r.layer AS layer,
     CASE r.kind WHEN 'answer' THEN 'source' ELSE 'target' END AS prompt
// A name leaks from the prompt that the text was written under. In a text about an example, so do
// common names, and those that came from the source prompt with the patched states.
WITH c, r, layer, [m IN mentions WHERE m.layer = layer AND (
       (m.telling AND prompt IN m.prompts)
       OR (r.focus_origin = 'example' AND (prompt IN m.prompts OR 'source' IN m.prompts))
     ) | m.name] AS in_facts
WITH layer, r.kind AS kind, count(*) AS readings,
     count(CASE WHEN size(in_facts + r.prose_examples) > 0 THEN 1 END) AS leaking,
     count(CASE WHEN size(in_facts) > 0 THEN 1 END) AS in_facts,
     count(CASE WHEN size(r.prose_examples) > 0 THEN 1 END) AS in_prose
RETURN layer, kind, readings, leaking, in_facts, in_prose, toFloat(leaking) / readings AS rate
ORDER BY layer, kind
