"""Greedy decoding of many patched prompts at once. Read decoder.py first."""
