// Each claim asked for, as `c`. $claim is an id, a list of ids, or null for the whole run.
UNWIND CASE WHEN $claim IS NOT NULL THEN [] + $claim
       ELSE COLLECT { MATCH (:Run {lg_id: $run})-[:HAS_CLAIM]->(c) RETURN c.id } END AS id
{{claim_with_id}}
