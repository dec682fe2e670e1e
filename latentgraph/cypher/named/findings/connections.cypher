// The first layer whose facts join two entities, and the bridge: the entities between them.
// Of that layer's chains the shortest is shown, then the first in alphabetical order.
// param start = null: the name of one entity
// param end = null: the name of the other
// param max_hops = 4: the most facts in a chain
{{param_hide_prior}}
{{each_claim}}
{{links}}
WITH c, named, links, false AS across
{{chains}}
WITH c, named, chain, [chain.links[0].names[0]] + [link IN chain.links | link.names[1]] AS names
WHERE CASE WHEN $end IS NOT NULL THEN last(chain.keys) IN named[1]
           ELSE $start IS NOT NULL OR head(chain.keys) < last(chain.keys) END
WITH c, chain, names
ORDER BY chain.layers[0], size(chain.links),
         reduce(text = '', part IN chain.keys + [link IN chain.links | link.relation] |
                text + part + '\t')
WITH c, head(names) AS start, last(names) AS end, head(collect(chain)) AS chain
RETURN c.text AS claim, c.id AS claim_id, start, end, chain.layers[0] AS layer,
       size(chain.links) AS hops, [link IN chain.links[1..] | link.names[0]] AS bridge,
       [link IN chain.links | link.relation] AS relations,
       any(link IN chain.links WHERE link.prior) AS prior
ORDER BY claim, layer, start, end
