// Marks the claims that the service is about to decode, in the place of any marked before.
MATCH (:Run {lg_id: $run})-[:HAS_SUBMISSION]->(s:Submission)
WHERE s.taken IS NOT NULL OR s.id IN $ids
SET s.taken = CASE WHEN s.id IN $ids THEN true END
