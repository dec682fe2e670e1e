// Deletes some of a run's tallies, and says how many.
MATCH (tally:Tally)
WHERE tally.lg_id STARTS WITH $run + '/' AND tally.run = $run
WITH tally LIMIT $limit
DETACH DELETE tally
RETURN count(*) AS deleted
