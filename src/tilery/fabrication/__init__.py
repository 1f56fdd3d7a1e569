"""Floors to lay, sheets to cut and solids to print, from any `Pattern`.

Nothing here knows a tiling family: a pattern is a few shapes and a function from a region to tiles.
"""
