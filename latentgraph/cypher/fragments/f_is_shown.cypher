NOT ($hide_prior AND {{f_is_prior}})
