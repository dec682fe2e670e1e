"""Claim files, tables of readings and dumps."""
