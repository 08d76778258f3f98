"""What random means for an input: its values become words that are exactly uniform if the source is sound."""
