"""Cleaning, tokens, parts of speech and fuzzy phrases. What differs by language is data."""
