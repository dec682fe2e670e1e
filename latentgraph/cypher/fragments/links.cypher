WITH c, {{answer_layers}} AS answer,
     [name IN [$start, $end] | toLower(trim(toString(name)))] AS asked
// `named` has the keys of the entities asked for, whatever their case, spacing or article. An
// article is a word of its own: Thebes is not the Bes.
WITH c, answer, [name IN asked | {name: name, key: replace(
       CASE WHEN name =~ '(the|an?) .+' THEN substring(name, size(split(name, ' ')[0]))
            ELSE name END, ' ', '')}] AS asked
WITH c, answer, [one IN asked | [(c)-[:MENTIONS]->(e:Entity)
       WHERE e.key = one.key OR toLower(e.name) = one.name | e.key]] AS named
WHERE ($start IS NULL OR size(named[0]) > 0) AND ($end IS NULL OR size(named[1]) > 0)
// The same fact in many layers is one link, usable in both directions. Walking the edges
// themselves would try every combination of their layers. A property can only be an end asked for.
WITH c, named, COLLECT {
  MATCH (c)-[:MENTIONS]->(s:Entity)-[f:FACT]->(o:Entity)
  WHERE NOT f.negated AND NOT f.layer IN answer AND s <> o
    AND (NOT (f.unary OR o.property) OR o.key IN named[0] + named[1])
    AND {{f_is_shown}}
  WITH s, o, f.relation AS relation, f.layer AS layer, {{f_is_prior}} AS marked ORDER BY layer
  WITH s, o, relation, collect(DISTINCT layer) AS layers, collect(marked) AS marks
  UNWIND [[s, o, true], [o, s, false]] AS way
  RETURN {from: way[0].key, to: way[1].key, names: [way[0].name, way[1].name],
          forward: way[2], relation: relation, layers: layers, prior: NOT false IN marks}
} AS links
