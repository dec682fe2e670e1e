"""What is measured on each reading of a claim."""
