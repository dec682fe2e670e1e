// Marks, in the given claims, which facts the run's controls give too.
MATCH (run:Run {lg_id: $run})
WITH run.prior AS prior
UNWIND $ids AS id
{{claim_with_id}}
MATCH (c)-[:MENTIONS]->()-[f:FACT]->()
WITH f, f.key IN prior AS given
WHERE f.prior IS NULL OR f.prior <> given
SET f.prior = given
