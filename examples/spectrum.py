"""The tight-binding spectrum of a tiling: an electron hops along edges, with energy −1 a hop.

    python examples/spectrum.py p3 --side 50

Prints the density of states. The spike at zero is of states that the tiling's shape traps.
"""

import argparse

import numpy as np

import tilery

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("family", nargs="?", default="p3")
parser.add_argument("--side", type=float, default=40, help="of the square, in tile edges")
arguments = parser.parse_args()

graph = tilery.tiling(arguments.family).patch((0, 0, arguments.side, arguments.side)).vertex_graph()
energies = np.linalg.eigvalsh(-graph.adjacency.toarray())

counts, bins = np.histogram(energies, 41, (energies[0], -energies[0]))
for energy, count in zip((bins[:-1] + bins[1:]) / 2, counts, strict=True):
    print(f"{energy:+.2f} {'#' * round(70 * count / counts.max())}")
print(f"{len(graph)} sites; ground state {energies[0]:.4f}")
print(f"{np.mean(abs(energies) < 1e-9):.1%} of the states have zero energy")
