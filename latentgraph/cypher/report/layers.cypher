// The layers at which any of the given claims has a reading.
UNWIND $ids AS id
{{claim_with_id}}
MATCH (c)-[:HAS_READING]->(r)
WHERE r.kind <> 'answer'
RETURN DISTINCT r.layer AS layer
