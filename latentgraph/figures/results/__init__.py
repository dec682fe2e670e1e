"""Figures of a table: the result of a query, or the divergence of pairs of claims."""
