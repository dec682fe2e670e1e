"""Figures, tables and graphs as files: images, LaTeX, TikZ, graph files and the report's page."""
