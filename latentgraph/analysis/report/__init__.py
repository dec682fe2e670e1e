"""The analysis of a whole run, as tables."""
