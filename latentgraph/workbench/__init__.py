"""The steps that the methods are made of, as public functions."""
