"""Palago creatures."""
