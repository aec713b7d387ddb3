"""Files opened as records or as rows, whichever format those are in."""
