"""Populations of images, behind the one interface in `base`."""
