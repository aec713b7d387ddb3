"""Text as it really comes: its markup, its spellings, and its tokens."""
