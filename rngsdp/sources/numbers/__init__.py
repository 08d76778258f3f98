"""Turns integers and floats into words that are exactly uniform if the numbers are."""
