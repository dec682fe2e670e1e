// Each fact (s)-[f]->(o) of `c` and of `twin`, in the layers that both have read. It belongs to
// `here`, and `faced` is the layer of the other claim, whose facts are `their_facts`.
UNWIND [[c, twin], [twin, c]] AS pair
WITH *, pair[0] AS here, pair[1] AS there
WITH *,
     [(here)-[:HAS_READING]->(r:Reading) WHERE r.kind = 'answer' | r.layer] AS answer,
     [(there)-[:HAS_READING]->(r:Reading) WHERE r.kind = 'answer' | r.layer] AS their_answer,
     [(there)-[:HAS_READING]->(r:Reading) WHERE r.kind = 'reading' | r.layer] AS their_layers,
     [(there)-[:MENTIONS]->(:Entity)-[f:FACT]->() | [f.layer, f.key]] AS their_facts
MATCH (here)-[:MENTIONS]->(s:Entity)-[f:FACT]->(o:Entity)
WHERE {{f_is_shown}}
WITH *, CASE WHEN f.layer IN answer THEN 'answer' ELSE 'reading' END AS kind,
     CASE WHEN f.layer IN answer THEN head(their_answer)
          WHEN f.layer IN their_layers THEN f.layer END AS faced
WHERE faced IS NOT NULL
