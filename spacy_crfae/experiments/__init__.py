"""The papers' experiments, as configs and seeds on the ordinary training path."""
