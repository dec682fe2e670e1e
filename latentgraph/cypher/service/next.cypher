// The claims that the ingest service takes next.
MATCH (:Run {lg_id: $run})-[:HAS_SUBMISSION]->(s:Submission {state: 'pending'})
WITH s ORDER BY s.submitted, s.place LIMIT $limit
OPTIONAL MATCH (c:Claim {lg_id: $run + '/' + s.id})
RETURN s.text AS text, s.gold AS gold, s.source_id AS source_id, s.source_label AS source_label,
       c IS NOT NULL AS stored, coalesce(s.crashes, 0) AS crashes
ORDER BY s.submitted, s.place
