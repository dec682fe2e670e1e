NOT ($hide_prior AND coalesce(f.prior, false))
