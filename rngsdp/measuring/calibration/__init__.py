"""Measures whether the false-alarm bound and the rejection rates keep their promises, and what a pass is worth."""
