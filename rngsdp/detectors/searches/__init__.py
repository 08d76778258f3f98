"""Heuristics that look for a promising lens in past data. None of them can affect the false-alarm bound."""
