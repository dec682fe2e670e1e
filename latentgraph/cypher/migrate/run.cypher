// Format 1 kept the facts of a run's controls on the run.
MATCH (run:Run {lg_id: $run})
REMOVE run.prior, run.prior_marked
