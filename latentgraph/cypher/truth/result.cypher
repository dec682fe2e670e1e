// One result, with its tables as JSON text.
MATCH (r:TruthResult {lg_id: $name})
RETURN r.name AS name, r.kind AS kind, r.model AS model, r.subject AS subject,
       r.created AS created, r.settings AS settings,
       r.about AS about, r.notes AS notes, r.tables AS tables
