"""Figures and tables of a whole run."""
