// The engines, given these as they stand, answer differently. One query a line.
MATCH (a:Entity {in_claim: true})<-[:MENTIONS]-(:Claim {run: 'first'})-[:MENTIONS]->(b) MATCH p = shortestPath((a)-[:FACT*..3]-(b)) WHERE all(r IN relationships(p) WHERE r.layer = 1) RETURN a.name, b.name, min(length(p))
MATCH (a:Entity {in_claim: true})<-[:MENTIONS]-(:Claim {run: 'second'})-[:MENTIONS]->(b) MATCH p = shortestPath((a)-[r:FACT*..3]-(b)) RETURN a.name, b.name, size(r)
MATCH (:Entity)-[r:FACT WHERE r.layer = 1]->{1,3}() RETURN count(*)
MATCH (:Entity)(()-[r:FACT]-() WHERE r.negated = false){1,2}() RETURN count(*)
MATCH (:Entity)-[f:FACT]->()-[g:FACT {layer: f.layer}]->() RETURN count(*)
MATCH (:Entity)-[f:FACT WHERE g.layer = f.layer]->()-[g:FACT]->() RETURN count(*)
MATCH (a:Entity)-[f:FACT]-(:Entity) WHERE (a)-[:FACT]->()-[:FACT {layer: f.layer}]->() RETURN count(*)
WITH 1 AS one MATCH (k:Concept)<-[:REFERS_TO]-(e:Entity) WHERE e.in_claim OR k.key = 'paris' RETURN count(*)
WITH 1 AS one MATCH (k:Concept)<-[:REFERS_TO]-(e:Entity) WHERE coalesce(e.in_claim, false) OR k.key = 'paris' RETURN count(*)
WITH 1 AS one MATCH (k:Concept)<-[:REFERS_TO]-(e:Entity) WHERE size(k.key) > COUNT { (e)--() } RETURN count(*)
MATCH (c:Claim) UNWIND [1, 2] AS l MATCH (c)-[:HAS_READING]->(:Reading {layer: l}) RETURN count(*)
MATCH (c:Claim) OPTIONAL MATCH (c)-[:MENTIONS]->(e {name: 'Paris'}) RETURN c.id, size([(e)-[:FACT]->() | 1])
MATCH (c:Claim) OPTIONAL MATCH (c)-[:MENTIONS]->(e {name: 'Paris'}) MATCH (c)-->(e) RETURN c.id
MATCH (c:Claim) OPTIONAL MATCH (c)-[:MENTIONS]->(e {name: 'Paris'}) RETURN c.id, EXISTS { (c)-->(e) }
MATCH (a:Entity)-[f:FACT]->() RETURN size([(a)-[f]->(x) | x])
WITH 3 AS n RETURN COLLECT { UNWIND [1, 2, 3] AS x WITH x, count(*) AS k WHERE x < n RETURN x }
MATCH (c:Claim) CALL (c) { MATCH (c)-->(r:Reading) WITH count(r) AS k MATCH (c)-->(:Entity) RETURN count(*) AS n } RETURN n
MATCH (r:Reading) RETURN count(*) > 12 AND true
MATCH (r:Reading) RETURN (5 IN collect(r.layer))
MATCH (r:Reading) RETURN collect(r)[0].kind IS NULL
MATCH (c:Claim)-->(r:Reading) WITH c, c {.id, n: count(r)} AS x RETURN x
MATCH (r:Reading) RETURN r.layer AS l, sum(r.facts) AS s ORDER BY -1 * sum(r.facts), l LIMIT 2
MATCH (r:Reading) WITH r ORDER BY r.lg_id LIMIT 10 WHERE r.layer > 1 RETURN r.lg_id
MATCH (r:Reading) WITH r.layer AS l, count(*) AS k WHERE r.layer > 1 RETURN l
MATCH (r:Reading) WITH r.layer AS l WITH *, count(*) AS k RETURN l, k
MATCH (r:Reading) WITH r.layer AS l RETURN *, 1 AS z
MATCH (a:Claim), (b:Claim) WHERE a.id = b.id AND a < b RETURN a.id
MATCH (s:Entity)-[:FACT]->(o) WHERE NOT o.key IN [(s)<-[:FACT]-(y) | y.key] RETURN count(*)
MATCH (c:Claim)-->(r:Reading) WHERE size(c.id) < reduce(n = 0, name IN r.subjects | n + size(name)) RETURN count(*)
MATCH (c:Claim)-->(r:Reading) WHERE c.run = 'second' OR r.focus IS :: STRING NOT NULL RETURN count(*)
MATCH (c:Claim)-[:MENTIONS]->(e) WHERE c.text CONTAINS split(e.name, ' ')[-1] RETURN count(*)
MATCH (e:Entity)-[f:FACT]-() WHERE e.key = endNode(f).key RETURN count(*)
MATCH (a:Entity)-[fs:FACT*2]->() WHERE a.name = 'Paris' OR fs[0].layer < fs[1].layer RETURN count(*)
MATCH (r:Reading) WHERE r.subjects RETURN count(*)
MATCH (c:Claim) RETURN {own: c {.id}}, [any(x IN [1] WHERE x = 1)], -COUNT { (c)--() }*2
RETURN toInteger(' 3'), toIntegerList(['1.5f', '2.5']), toBoolean(' true'), range(1, 0, 2), 1 / 0.0
RETURN datetime('2020-01-01T10:00Z'), localtime('10:00:01.5'), date('2020-01-31') + duration({months: 1})
RETURN COLLECT { RETURN 1 AS x UNION RETURN '1' AS x }
MATCH (c:Claim) WHERE c.gold AND NOT c.gold RETURN *
UNWIND [{b: 1, a: 2}, [0], {z: {k: 2}}, {z: {k: 1}}, {a: 1, b: 9}] AS m WITH m ORDER BY m RETURN collect(m), min(m)
MATCH (c:Claim) RETURN c {.id}, (1 + 1), c.`text`
RETURN nullIf([2, null], [2, null])
MATCH (a:Entity) (()-[:FACT]->(b) WHERE b.in_claim){1,2} (), (a)-[:FACT]->() RETURN count(*)
UNWIND COLLECT { UNWIND [1, 2, 3] AS x RETURN x }[..(-$n)] AS y RETURN y, (COLLECT { RETURN 1 })[-1]
UNWIND [1, 5] AS x RETURN nullIf(x IN [1, null], false), [x IN [null] | nullIf([x], [x])]
