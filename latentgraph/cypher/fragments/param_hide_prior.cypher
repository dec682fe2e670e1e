// param hide_prior = false: leave out the facts that the decoder writes whatever the claim
