"""A light software factory in the terminal."""
