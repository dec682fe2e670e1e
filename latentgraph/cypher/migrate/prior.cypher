// Replaces the keys of the facts that a run's controls give, so that its facts are marked anew.
MATCH (run:Run {lg_id: $run})
WHERE run.prior <> $prior
SET run.prior = $prior, run.prior_marked = null
