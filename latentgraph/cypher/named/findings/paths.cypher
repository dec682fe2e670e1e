// Chains of facts, in either direction, within one layer or forward through the layers.
// `layers` lists the layers that hold the whole chain or, with `across`, the layer of each hop.
// param start = null: the name of the first entity
// param end = null: the name of the last entity
// param min_hops = 2: the fewest facts in a chain
// param max_hops = 4: the most facts in a chain
// param across = false: let each hop lie in the same layer as the hop before it, or a later one
// param hide_prior = false: leave out the facts that the controls give too
UNWIND CASE WHEN $claim IS NOT NULL THEN [$claim]
       ELSE COLLECT { MATCH (:Run {lg_id: $run})-[:HAS_CLAIM]->(c) RETURN c.id } END AS id
MATCH (c:Claim {lg_id: $run + '/' + id}) USING INDEX SEEK c:Claim(lg_id)
WITH c, [(c)-[:HAS_READING]->(r:Reading) WHERE r.kind = 'answer' | r.layer] AS answer,
     [name IN [$start, $end] | toLower(replace(toString(name), ' ', ''))] AS asked
// The keys of the entities asked for, whatever their case, spacing or article.
WITH c, answer, [name IN asked |
       [(c)-[:MENTIONS]->(e:Entity)
        WHERE name IN [e.key, 'the' + e.key, toLower(replace(e.name, ' ', ''))] | e.key]] AS named
WHERE ($start IS NULL OR size(named[0]) > 0) AND ($end IS NULL OR size(named[1]) > 0)
// The same fact in many layers is one link, usable in both directions. Walking the edges
// themselves would try every combination of their layers. A property can only be an end asked for.
WITH c, named, COLLECT {
  MATCH (c)-[:MENTIONS]->(s:Entity)-[f:FACT]->(o:Entity)
  WHERE NOT f.negated AND NOT f.layer IN answer AND s <> o
    AND (NOT (f.unary OR o.property) OR o.key IN named[0] + named[1])
    AND NOT ($hide_prior AND coalesce(f.prior, false))
  WITH DISTINCT s, o, f.relation AS relation, f.layer AS layer ORDER BY layer
  WITH s, o, relation, collect(layer) AS layers
  UNWIND [[s, o, true], [o, s, false]] AS way
  RETURN {from: way[0].key, to: way[1].key, names: [way[0].name, way[1].name],
          forward: way[2], relation: relation, layers: layers}
} AS links
UNWIND [link IN links WHERE $start IS NULL OR link.from IN named[0]] AS first
// Each round extends the longest chains by one link, to an entity that they have not visited.
UNWIND reduce(
  chains = [{keys: [first.from, first.to], links: [first],
             layers: CASE WHEN $across THEN first.layers[..1] ELSE first.layers END}],
  hops IN range(2, $max_hops) |
  reduce(grown = chains, chain IN [chain IN chains WHERE size(chain.links) = hops - 1] |
    grown + [longer IN
      [link IN links WHERE link.from = last(chain.keys) AND NOT link.to IN chain.keys |
        {keys: chain.keys + [link.to], links: chain.links + [link],
         layers: CASE WHEN $across
           THEN chain.layers + [l IN link.layers WHERE l >= last(chain.layers)][..1]
           ELSE [l IN link.layers WHERE l IN chain.layers] END}]
      WHERE size(longer.layers) >= CASE WHEN $across THEN hops ELSE 1 END])
) AS chain
WITH c, named, chain, head(chain.keys) < last(chain.keys) AS ascending
WHERE size(chain.links) >= $min_hops AND ($end IS NULL OR last(chain.keys) IN named[1])
// A chain and its reverse are one row: the one complete sooner, then with more facts as written.
WITH c, chain, ascending,
     reduce(text = '', link IN CASE WHEN ascending THEN chain.links ELSE reverse(chain.links) END |
       text + CASE WHEN link.forward THEN link.from + ' ' + link.to
                   ELSE link.to + ' ' + link.from END + ' ' + link.relation + ';') AS identity
ORDER BY last(chain.layers), size([link IN chain.links WHERE NOT link.forward]), ascending DESC
WITH c, identity, head(collect(chain)) AS chain
RETURN c.text AS claim, c.id AS claim_id,
       [chain.links[0].names[0]] + [link IN chain.links | link.names[1]] AS entities,
       [link IN chain.links | link.relation] AS relations,
       [link IN chain.links | link.forward] AS forward,
       size(chain.links) AS hops, chain.layers AS layers
ORDER BY claim, chain.layers[0], hops, identity
