"""The annotation loop: what to annotate next, and which annotation is wrong."""
