f.prior = coalesce(row.properties.prior, row.properties.key IN prior)
