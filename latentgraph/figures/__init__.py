"""Each figure, drawn once for the command line, the API and the dashboard."""
