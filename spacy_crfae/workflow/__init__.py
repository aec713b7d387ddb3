"""The one way to train: sources, a start and a recipe in, a calibrated pipeline out."""
