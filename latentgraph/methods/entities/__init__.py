"""The method `entities`: questions put to the pinned state of each thing that a claim names."""
