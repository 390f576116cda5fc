"""Outcomes as sentences: one catalogue of templates for each language."""
