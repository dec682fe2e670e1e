// Deletes the nodes in `doomed`, and then those of the `concepts` that nothing else uses.
FOREACH (n IN doomed | DETACH DELETE n)
WITH concepts
UNWIND concepts AS concept
WITH concept WHERE NOT EXISTS { (concept)--() }
DELETE concept
