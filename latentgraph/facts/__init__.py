"""From a model's text to facts, and the forms that a name can take."""
