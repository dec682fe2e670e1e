// The stored properties of every run.
MATCH (run:Run)
WHERE run.lg_id IS NOT NULL
RETURN properties(run) AS run
