"""Turns proven witnesses into findings, sentences and pictures. Nothing here can change the false-alarm bound."""
