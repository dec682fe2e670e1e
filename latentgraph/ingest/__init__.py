"""From claims to the store: the pipeline, the service and Ray."""
