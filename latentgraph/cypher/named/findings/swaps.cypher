// Where the focus changes between consecutive readable layers: a swap, a resolution or a shift.
// swap: a look-alike that is not in the claim takes the role.
// resolution: the claim's entity takes over from such a look-alike.
// param hide_prior = false: pass over readings whose facts about their focus are all prior
{{each_claim}}
// A reading about a prompt's example is leakage, and one about the placeholder names nothing.
WITH c, COLLECT {
  MATCH (c)-[:HAS_READING]->(r:Reading)
  WHERE r.kind = 'reading' AND r.focus_origin IN ['claim', 'model']
    AND CASE WHEN $hide_prior THEN EXISTS {
      MATCH (c)-[:MENTIONS]->(e:Entity)-[f:FACT]->()
      WHERE e.name = r.focus AND f.layer = r.layer AND {{f_is_shown}}
    } ELSE true END
  RETURN r ORDER BY r.layer
} AS readings
WITH c, readings, [r IN readings | r.focus] AS foci
// A focus that the claim does not name, with each layer that gives it a fact that is not prior.
WITH c, readings, foci, COLLECT {
  MATCH (c)-[:MENTIONS]->(e:Entity)
  WITH e WHERE NOT e.in_claim AND e.name IN foci
  MATCH (e)-[f:FACT]->()
  WHERE NOT {{f_is_prior}}
  RETURN [e.name, f.layer] AS place
} AS unmarked
UNWIND [i IN range(1, size(foci) - 1) WHERE foci[i - 1] <> foci[i]] AS i
WITH c, foci, unmarked, readings[i - 1] AS a, readings[i] AS b
// Another spelling, a short form or an acronym of the same name is no change.
WHERE NOT (a.focus_forms[0] IN b.focus_forms OR b.focus_forms[0] IN a.focus_forms)
WITH c, foci, a, b, [a.focus, b.focus] AS pair,
     any(r IN [a, b] WHERE r.focus_origin = 'model' AND NOT [r.focus, r.layer] IN unmarked) AS prior,
     [type IN a.focus_types WHERE type IN b.focus_types] AS shared_types,
     [relation IN a.focus_relations WHERE relation IN b.focus_relations] AS shared_relations
// IsBand(a, b) is a type with one argument too many. RulerOf says no more than IsRuler, nor
// IsRulerOf than RulerOf.
WITH c, foci, a, b, pair, prior, shared_types, shared_relations,
     split(a.focus, ' ') AS old, split(b.focus, ' ') AS new,
     size([relation IN shared_relations
           WHERE (NOT relation STARTS WITH 'is '
                  OR (relation =~ '.* (of|in|on|at|by|to|for|from|with)'
                      AND NOT substring(relation, 3) IN shared_relations))
             AND none(type IN shared_types WHERE relation CONTAINS toLower(type))]) AS roles
WITH c, a, b, prior, shared_types, shared_relations,
  // They share a type or two roles: one role, such as `part of`, fits almost anything.
  size(shared_types) > 0 OR roles > 1 AS look_alike,
  // Nothing has taken the role of a focus that is still a subject.
  any(subject IN b.subjects WHERE subject IN a.focus_forms) AS old_focus_stays,
  // These name nothing: a date, the very type that the two share, a word without the number that
  // follows it in the claim (July of July 28), and a common noun of the claim.
  any(name IN pair WHERE name =~ '\\P{L}*|.*, ?[0-9]{3,4}' OR name IN shared_types
      OR any(rest IN split(c.text, name + ' ')[1..] WHERE rest =~ '[0-9].*')
      OR (c.text <> toLower(c.text) AND toLower(name) <> toUpper(name)
          AND toLower(name) IN split(replace(replace(c.text, '.', ''), ',', ''), ' '))
  ) AS one_is_no_name,
  // Names that begin alike word for word, as Naples and Napoli do, may well be one name.
  size(old) = size(new) AND left(a.focus, 3) = left(b.focus, 3)
    AND all(i IN range(0, size(old) - 1) WHERE old[i] = new[i]
            OR (left(old[i], 2) = left(new[i], 2) AND old[i] <> toUpper(old[i]))) AS spelt_alike,
  // They are two if a relation leads from each to other things: Austria's capital, Australia's.
  any(relation IN shared_relations WHERE
      none(fact IN a.focus_facts WHERE fact STARTS WITH relation + ':' AND fact IN b.focus_facts)
  ) AS told_apart,
  'claim' IN [a.focus_origin, b.focus_origin] AS one_is_in_claim,
  // Small models move between entities that the claim does not name, and garble their names. So two
  // of those must each be a focus more than once, and share more than a type: a word will do.
  all(name IN pair WHERE size([focus IN foci WHERE focus = name]) > 1) AS both_recur,
  size(shared_types) + roles > 1
    OR any(word IN old WHERE word IN new AND word =~ '(?!The$)\\p{Lu}\\p{L}{2,}') AS share_more
WITH c, a, b, prior, shared_types, shared_relations,
     look_alike AND NOT (old_focus_stays OR one_is_no_name OR (spelt_alike AND NOT told_apart))
       AND (one_is_in_claim OR (both_recur AND share_more)) AS replaced
RETURN c.text AS claim, c.id AS claim_id, b.layer AS layer, a.layer AS previous,
       a.focus AS before, b.focus AS after,
       CASE WHEN NOT replaced THEN 'shift'
            WHEN b.focus_origin = 'model' THEN 'swap'
            WHEN a.focus_origin = 'model' THEN 'resolution'
            ELSE 'shift' END AS kind,
       a.focus_origin = 'claim' AS from_claim, shared_types, shared_relations, prior
ORDER BY claim, layer
