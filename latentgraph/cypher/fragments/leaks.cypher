// Each reading `r`, its `layer`, and `in_facts`: each example `name` that its facts leak.
// Entity.example is already null where the claim is itself about that example.
WITH c, COLLECT {
  MATCH (c)-[:MENTIONS]->(e:Entity)
  WHERE e.example IS NOT NULL
  MATCH (e)-[f:FACT]-(other:Entity)
  WHERE {{f_is_shown}}
  // A common name, such as a country's, tells only in a fact with another example name.
  WITH DISTINCT e, f.layer AS layer, {{f_is_prior}} AS prior,
       NOT e.common OR (other <> e AND other.example IS NOT NULL) AS telling
  RETURN {layer: layer, name: e.example, prompts: e.example_prompts, telling: telling,
          prior: prior}
} AS mentions
MATCH (c)-[:HAS_READING]->(r:Reading)
WITH c, r, mentions, r.layer AS layer,
     CASE r.kind WHEN 'answer' THEN 'source' ELSE 'target' END AS prompt
// A name leaks from the prompt that the text was written under. In a text about an example, so do
// common names, and those that came from the source prompt with the patched states.
WITH c, r, layer, [m IN mentions WHERE m.layer = layer AND (
       (m.telling AND prompt IN m.prompts)
       OR (r.focus_origin = 'example' AND (prompt IN m.prompts OR 'source' IN m.prompts))
     )] AS in_facts
