// Records why a claim could not be decoded.
MATCH (s:Submission {lg_id: $run + '/submitted/' + $id})
SET s.state = 'failed', s.cause = $cause, s.taken = null
