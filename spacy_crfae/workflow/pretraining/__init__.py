"""A base from raw text alone, which has learnt to reconstruct its features."""
