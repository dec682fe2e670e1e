// A run's settings and its controls.
MATCH (run:Run {lg_id: $run})
RETURN properties(run) AS run,
       [(run)-[:HAS_CONTROL]->(c) | [c.lg_id, c.text, c.cut_off]] AS controls
