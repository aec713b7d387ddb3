"""Hiding names and personal details, with a recall that can be guaranteed."""
