"""The explorer: a page, and the local server that runs its recipes.

The page holds each option as the text that the command line takes, and posts it as a recipe. An
*action* says what it wants of that recipe: a picture, a download, the tile under a point. The
answer is a *packet* (see `wire`), which the page paints without knowing any tiling.
"""
