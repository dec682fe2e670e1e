// What the model gave for the given claims.
UNWIND $ids AS id
{{claim_with_id}}
RETURN properties(c) AS claim,
       [(c)-[:HAS_READING]->(r) | r {.layer, .text, .kind, .cut_off, .p_true}] AS outputs,
       [(c)-[:HAS_ATTENTION]->(a) | a {.prompt, .layer, .parts, .shares}] AS attention,
       [(c)-[:HAS_CURVE]->(k) | properties(k)] AS curves
