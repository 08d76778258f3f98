"""Transforms whose responses have an exactly known distribution, given everything before them."""
