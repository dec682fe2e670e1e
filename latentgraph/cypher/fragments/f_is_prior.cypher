coalesce(f.prior, false)
