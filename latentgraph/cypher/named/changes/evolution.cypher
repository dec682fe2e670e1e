// Facts that appear, disappear and return between consecutive readable layers.
// Where facts come from curves, a layer with none is no failure to read, and counts too.
{{param_hide_prior}}
{{each_claim}}
WITH c, {{has_curves}} AS has_curves
WITH c, COLLECT {
  MATCH (c)-[:HAS_READING]->(r:Reading)
  WHERE r.kind = 'reading' AND (r.facts > 0 OR has_curves)
  RETURN r.layer AS layer ORDER BY layer
} AS readable
// One row for each distinct fact, with the layers that hold it.
CALL (c, readable) {
  MATCH (c)-[:MENTIONS]->(s:Entity)-[f:FACT]->(o:Entity)
  WHERE f.layer IN readable AND {{f_is_shown}}
  WITH s, f, o ORDER BY f.layer
  RETURN s, o, f.key AS key, head(collect(f)) AS first, collect(f.layer) AS held
}
UNWIND [i IN range(0, size(readable) - 1)
        WHERE (readable[i] IN held) <> (i > 0 AND readable[i - 1] IN held)] AS i
RETURN c.text AS claim, c.id AS claim_id, readable[i] AS layer,
       CASE WHEN i > 0 THEN readable[i - 1] END AS previous,
       CASE WHEN readable[i] = held[0] THEN 'appears'
            WHEN readable[i] IN held THEN 'returns'
            ELSE 'disappears' END AS change,
       s.name AS subject, first.relation AS relation, o.name AS object, first.negated AS negated,
       first.extra AS extra, first.prior AS prior
ORDER BY claim, layer, change, key
