"""Jobs that join corpora, training and evaluation. Each is a thin layer over spaCy's own."""
