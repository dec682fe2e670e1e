"""Figures of stored results: traces, probes, steering, and those of `verify` and `locate`."""
