// At the service's start, a claim that is still taken was being decoded when the last one died.
MATCH (:Run {lg_id: $run})-[:HAS_SUBMISSION]->(s:Submission {state: 'pending', taken: true})
SET s.taken = null, s.crashes = coalesce(s.crashes, 0) + 1
WITH s WHERE s.crashes >= $most
SET s.state = 'failed', s.cause = $cause
