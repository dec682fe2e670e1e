// param hide_prior = false: leave out the facts that the controls give too
