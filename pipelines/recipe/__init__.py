"""How a ready pipeline is made, for any language: `python -m pipelines.recipe --help`."""
