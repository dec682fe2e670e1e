// A run of format 1 had no options, and kept the facts of its controls itself.
MATCH (run:Run {lg_id: $run})
SET run.options = coalesce(run.options, '{}')
REMOVE run.prior, run.prior_marked
