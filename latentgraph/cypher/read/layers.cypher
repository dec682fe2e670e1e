// The layers that each claim has read, and whether each reading is written as logic.
{{each_claim}}
MATCH (c)-[:HAS_READING]->(r:Reading)
RETURN c.text AS claim, c.id AS claim_id, r.layer AS layer, r.kind AS kind,
       r.status <> 'unstructured' AS parsed
ORDER BY layer
