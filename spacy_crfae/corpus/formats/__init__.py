"""One module to a format. Each reads a file into the records of `corpus.records`."""
