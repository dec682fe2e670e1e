// Marks the fact `row` as prior in the claims whose ids are in `earlier`.
CALL (row, earlier) {
  UNWIND earlier AS id
  {{claim_with_id}}
  MATCH (c)-[:MENTIONS]->(s:Entity)
  WITH row, s WHERE s.key = row.subject
  MATCH (s)-[f:FACT]->()
  WITH f WHERE f.key = row.key AND NOT f.in_claim
  SET f.prior = true
}
