"""Ways to turn a claim's hidden states into one reading for each layer."""
