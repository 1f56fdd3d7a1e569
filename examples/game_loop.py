"""An endless game map: chunks load round a moving player, and are dropped behind.

    python examples/game_loop.py --frames 2000

Each chunk is measured from its own corner, so floats stay small however far the player goes. A
tile's address is the same in every chunk and every run, so it is what a saved game stores.
"""

import argparse
import math
import time
from itertools import product

import tilery

CHUNK = 64

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--frames", type=int, default=2000)
frames = parser.parse_args().frames

world = tilery.tiling("hat", seed=7)


def load(column, row):
    """Return the tiles whose first vertex is in a chunk, so that each tile is in just one."""
    patch = world.patch((-1, -1, CHUNK + 1, CHUNK + 1), origin=(column * CHUNK, row * CHUNK))
    return patch.select(((patch.xy >= 0) & (patch.xy < CHUNK)).all(axis=1))


chunks, treasure, times = {}, set(), []
column, row, x, y = 10**18, 0, 0.0, 0.0  # the player's chunk, and place within it
for frame in range(frames):
    began = time.perf_counter()
    heading = math.sin(frame / 90)
    across, x = divmod(x + math.cos(heading), CHUNK)
    up, y = divmod(y + math.sin(heading), CHUNK)
    column, row = column + int(across), row + int(up)

    wanted = product(range(column - 1, column + 2), range(row - 1, row + 2))
    chunks = {key: chunks[key] if key in chunks else load(*key) for key in wanted}
    # A renderer would now draw each chunk's `vertices` in its `colours`.

    underfoot = world.tile_at(x, y, origin=(column * CHUNK, row * CHUNK))
    if underfoot.pose.mirrored:
        treasure.add(underfoot.address)
    times.append(time.perf_counter() - began)

print(f"{sum(map(len, chunks.values()))} tiles loaded; {len(treasure)} mirrored hats found")
print(f"slowest frame after the first: {1000 * max(times[1:]):.1f} ms")
