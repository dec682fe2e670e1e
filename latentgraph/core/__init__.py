"""Values that every other package uses: records, names, layers and errors."""
