// What the model wrote at each layer, and its unpatched answer.
{{each_claim}}
MATCH (c)-[:HAS_READING]->(r:Reading)
RETURN c.text AS claim, c.id AS claim_id, r.layer AS layer, r.kind AS kind, r.status AS status,
       r.label AS label, r.probability AS probability, r.p_true AS p_true, r.focus AS focus,
       r.facts AS facts, r.unparsed AS unparsed, r.text AS text
ORDER BY claim, layer
