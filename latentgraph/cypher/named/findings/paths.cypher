// Chains of facts, in either direction, within one layer or forward through the layers.
// `layers` lists the layers that hold the whole chain or, with `across`, the layer of each hop.
// param start = null: the name of the first entity
// param end = null: the name of the last entity
// param min_hops = 2: the fewest facts in a chain
// param max_hops = 4: the most facts in a chain
// param across = false: let each hop lie in the same layer as the hop before it, or a later one
{{param_hide_prior}}
{{each_claim}}
{{links}}
WITH c, named, links, $across AS across
{{chains}}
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
       size(chain.links) AS hops, chain.layers AS layers,
       any(link IN chain.links WHERE link.prior) AS prior
ORDER BY claim, chain.layers[0], hops, identity
