"""Annotation files in, spaCy Docs and Examples out."""
