// The facts that only one of two claims gives, or one claim in only one of two runs, by layer.
// Two subjects count as one where the claims have the same words up to them, and neither claim
// names the other's: Toronto and Chicago, in "Toronto is in Canada" and "Chicago is in Canada".
// param against = null: the second claim. Default: the same claim
// param other = null: the run of the second claim. Default: the same run
// param shared = false: also give the facts that both have, once for each, with no only_in
{{param_hide_prior}}
{{each_claim}}
WITH c, coalesce($other, $run) + '/' + coalesce($against, id) AS twin_id
MATCH (twin:Claim {lg_id: twin_id}) USING INDEX SEEK twin:Claim(lg_id)
CALL (c, twin) {
  UNWIND CASE WHEN c.id = twin.id THEN [] ELSE [[c, twin], [twin, c]] END AS pair
  WITH c, pair[0] AS here, pair[1] AS there
  MATCH (here)-[:MENTIONS]->(s:Entity)-[f:FACT]->()
  WITH here.id = c.id AS is_first, here, there, s, count(f) AS facts
  // Spaces on both sides, so that only whole words match.
  WITH is_first, s, facts,
       [text IN [s.name, here.text, there.text] |
        reduce(words = ' ' + toLower(text) + ' ',
               gap IN ['.', ',', ':', ';', '!', '?', '"', "'", '’', '(', ')', ' the ', '  ', '  '] |
               replace(words, gap, ' '))] AS texts
  WHERE texts[1] CONTAINS texts[0] AND NOT texts[2] CONTAINS texts[0]
  WITH is_first, s, facts, head(split(texts[1], texts[0])) AS before
  ORDER BY facts DESC, s.key
  WITH before, head(collect(CASE WHEN is_first THEN s END)) AS a,
       head(collect(CASE WHEN NOT is_first THEN s END)) AS b
  WHERE a IS NOT NULL AND b IS NOT NULL
  WITH a, b ORDER BY size(before)
  RETURN head(collect([a.key, b.key])) AS paired, head(collect(a.name + ' / ' + b.name)) AS both
}
{{facing_facts}}
// A fact's key is its sign, a space, its subject's key and the rest.
WITH *, CASE WHEN s.key IN paired
             THEN [name IN paired | left(f.key, 2) + name + substring(f.key, 2 + size(s.key))]
             ELSE [f.key] END AS keys
WITH c, twin, here, kind, s, f, o, keys, both,
     any(key IN keys WHERE [faced, key] IN their_facts) AS is_shared
WHERE $shared OR NOT is_shared
WITH c, here, kind, s, f, o, keys, both,
     CASE WHEN here.lg_id = c.lg_id THEN 'A' ELSE 'B' END AS side,
     CASE WHEN is_shared THEN null
          WHEN c.run = twin.run THEN here.text
          WHEN c.id = twin.id THEN here.run
          ELSE here.run + ': ' + here.text END AS only_in
RETURN here.text AS claim, here.id AS claim_id, f.layer AS layer, kind, only_in, s.name AS subject,
       f.relation AS relation, o.name AS object, f.negated AS negated, f.extra AS extra,
       f.prior AS prior, side, here.run AS run,
       CASE WHEN size(keys) = 2 THEN both ELSE s.name END AS compared_as, head(keys) AS key
ORDER BY c.text, kind DESC, layer, side, f.position
