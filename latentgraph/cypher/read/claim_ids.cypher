// Those of the given ids that the run has.
UNWIND $ids AS id
{{claim_with_id}}
WHERE c.run = $run
RETURN c.id AS id
