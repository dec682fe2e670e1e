"""The store in a folder, and all that is particular to its engine, ArcadeDB."""
