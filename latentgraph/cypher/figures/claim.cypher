// All that the figures of one claim show.
MATCH (c:Claim {lg_id: $run + '/' + $claim})
RETURN properties(c) AS claim,
       [(c)-[:HAS_READING]->(r) | properties(r)] AS readings,
       [(c)-[:MENTIONS]->(e) | e {.key, .name, .property, .in_claim}] AS entities,
       [(c)-[:MENTIONS]->(s)-[f:FACT]->(o) | {source: s.key, target: o.key, fact: properties(f)}]
         AS facts,
       [(c)-[:HAS_CURVE]->(k) | properties(k)] AS curves
