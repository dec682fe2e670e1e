// Two entities of a claim that look like one thing: an acronym, a short name or another spelling.
// `layer` is the first by which both have appeared, and `layers` are those that name both.
{{param_hide_prior}}
{{each_claim}}
WITH c, [(c)-[:MENTIONS]->(e:Entity) WHERE NOT e.property | e] AS entities
UNWIND entities AS long
WITH c, entities, long, [long.plain] + long.short_forms + long.acronyms AS forms
UNWIND [e IN entities WHERE e.plain IN forms] AS short
WITH c, entities, long, short,
     CASE WHEN short.plain IN long.short_forms THEN 'short name'
          WHEN short.plain IN long.acronyms AND short.name = toUpper(short.name) THEN 'acronym'
          WHEN short.plain = long.plain AND short.key > long.key THEN 'spelling' END AS kind
WHERE kind IN ['acronym', 'spelling'] OR (kind = 'short name'
  // A first word alone (Java of JavaScript) says little, unless it is the claim's or a singular.
  AND (NOT long.plain STARTS WITH short.plain OR short.name CONTAINS ' ' OR short.in_claim
       OR long.plain = short.plain + 's')
  // It must not fit an unrelated name as well, as a film's title fits each of its sequels.
  AND none(rival IN entities WHERE short.plain IN rival.short_forms
           AND NOT rival.plain IN [long.plain] + long.short_forms
           AND NOT long.plain IN rival.short_forms)
  // A fact between the two, as between New Mexico and Mexico, tells them apart.
  AND NOT EXISTS { MATCH (short)-[:FACT]-(long) })
WITH c, long, short, kind, COLLECT {
  MATCH (long)-[f:FACT]-() WHERE {{f_is_shown}}
  RETURN DISTINCT f.layer AS layer ORDER BY layer
} AS long_layers, COLLECT {
  MATCH (short)-[f:FACT]-() WHERE {{f_is_shown}}
  RETURN DISTINCT f.layer AS layer ORDER BY layer
} AS short_layers
WHERE size(long_layers) > 0 AND size(short_layers) > 0
RETURN c.text AS claim, c.id AS claim_id, long.name AS entity, short.name AS duplicate, kind,
       CASE WHEN long_layers[0] > short_layers[0] THEN long_layers[0]
            ELSE short_layers[0] END AS layer,
       [layer IN long_layers WHERE layer IN short_layers] AS layers,
       NOT (EXISTS { MATCH (long)-[f:FACT]-() WHERE NOT {{f_is_prior}} }
            AND EXISTS { MATCH (short)-[f:FACT]-() WHERE NOT {{f_is_prior}} }) AS prior
ORDER BY claim, layer, entity, duplicate
