// Each `chain` of links. With `across`, a hop may lie in a later layer than the hop before it.
UNWIND [link IN links WHERE $start IS NULL OR link.from IN named[0]] AS first
// Each round extends the longest chains by one link, to an entity that they have not visited.
UNWIND reduce(
  chains = [{keys: [first.from, first.to], links: [first],
             layers: CASE WHEN across THEN first.layers[..1] ELSE first.layers END}],
  hops IN range(2, $max_hops) |
  reduce(grown = chains, chain IN [chain IN chains WHERE size(chain.links) = hops - 1] |
    grown + [longer IN
      [link IN links WHERE link.from = last(chain.keys) AND NOT link.to IN chain.keys |
        {keys: chain.keys + [link.to], links: chain.links + [link],
         layers: CASE WHEN across
           THEN chain.layers + [l IN link.layers WHERE l >= last(chain.layers)][..1]
           ELSE [l IN link.layers WHERE l IN chain.layers] END}]
      WHERE size(longer.layers) >= CASE WHEN across THEN hops ELSE 1 END])
) AS chain
