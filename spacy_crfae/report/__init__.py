"""The page that `spacy crfae report` writes."""
