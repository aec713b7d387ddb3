"""A trained pipeline as a wheel, with its card and its notices."""
