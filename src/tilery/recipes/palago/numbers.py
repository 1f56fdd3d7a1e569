"""Recipes that list and count creatures."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from tilery._progress import progress
from tilery.model.table import Columns, Table
from tilery.palago import listing
from tilery.palago.walk import MAX_LISTED
from tilery.recipes.base import Recipe, Result
from tilery.recipes.options import FLAG, REQUIRED, integer, option
from tilery.recipes.palago.pictures import Report


@dataclass(frozen=True, kw_only=True)
class List(Recipe):
    """List every creature or contour up to a size, as text, CSV, JSON or JSON Lines."""

    kind = "palago list"
    example = "tilery palago list 16 -o creatures.csv"

    size: int = option(integer(1, MAX_LISTED), REQUIRED, "The largest size.", positional=True)
    smallest: int = option(integer(1, MAX_LISTED), 1, "The smallest size.")
    contours: bool = option(FLAG, False, "List contours, each at its smallest creature's size.")
    names: bool = option(FLAG, False, "Add each one's name.")

    def run(self) -> Result:
        what = "contours" if self.contours else "creatures"
        lister = listing.list_contours if self.contours else listing.list_creatures
        stream = partial(lister, self.size, self.smallest, named=self.names)
        stream()  # refuses bad sizes now, and does no work until it is read
        tally: Counter[int] = Counter()

        def chunks() -> Iterator[Columns]:
            listed: Counter[int] = Counter()
            with progress(None, what) as advance:
                for chunk in stream():
                    yield chunk
                    listed.update(dict.fromkeys(chunk["size"][:1].tolist(), len(chunk["size"])))
                    advance(len(chunk["size"]))
            tally.update(listed - tally)

        def lines() -> Iterator[bytes]:
            for size, *columns in (chunk.values() for chunk in chunks() if len(chunk["size"])):
                head = b"%d " % size[0]
                rows = map(b" ".join, zip(*(column.tolist() for column in columns), strict=True))
                yield head + (b"\n" + head).join(rows) + b"\n"

        def report() -> Report:
            if not tally:
                deque(chunks(), maxlen=0)
            return {what: {str(n): tally[n] for n in range(self.smallest, self.size + 1)}}

        views = {"table": lambda: Table(what, chunks), "lines": lines}
        return Result(self, views, report, lambda told: [f"{sum(told[what].values()):,} {what}"])
