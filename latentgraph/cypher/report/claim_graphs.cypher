// The readings, facts and attention of the given claims, as lists, which are faster than maps.
UNWIND $ids AS id
{{claim_with_id}}
RETURN c.id AS id, c.text AS text,
       [(c)-[:HAS_READING]->(r) | [r.layer, r.kind, r.label, r.p_true]] AS readings,
       [(c)-[:MENTIONS]->(s)-[f:FACT]->(o) |
        [f.layer, s.name, f.relation, o.name, f.negated, f.extra,
         f.in_claim, coalesce(f.prior, false)]] AS facts,
       [(c)-[:HAS_ATTENTION]->(a) | [a.prompt, a.layer, a.parts, a.shares]] AS attention
