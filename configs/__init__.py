"""The presets, installed as `spacy_crfae.configs`."""
