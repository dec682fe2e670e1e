"""Figures of traces, probes and steering."""
