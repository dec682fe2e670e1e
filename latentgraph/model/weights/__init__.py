"""A model's weights: where they come from, how they are laid out, and their fingerprint."""
