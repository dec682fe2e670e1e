[(c)-[:HAS_READING]->(r:Reading) WHERE r.kind = 'answer' | r.layer]
