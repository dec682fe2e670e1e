// The run's own in-context examples turning up in a reading's facts or prose.
{{param_hide_prior}}
{{each_claim}}
{{leaks}}
UNWIND [name IN in_facts | [name, 'facts']] + [name IN r.prose_examples | [name, 'prose']] AS leak
RETURN DISTINCT c.text AS claim, c.id AS claim_id, layer, r.kind AS kind,
       leak[0] AS entity, leak[1] AS source
ORDER BY claim, layer, entity
