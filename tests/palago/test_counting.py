import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tilery
from tilery import InputError, LimitError, TileryError, palago
from tilery.formats.checkpoint import Checkpoint
from tilery.palago import Creature, counting, lattice
from tilery.palago.counting import strips, sweep


def column(chunks, key):
    return [value for chunk in chunks for value in chunk[key].tolist()]


@pytest.fixture(scope="module")
def counts_to_38():
    return palago.count(38)


def test_counts_match_the_vectors(vectors):
    counts = {kind: list(by_size.values()) for kind, by_size in palago.census(20).items()}
    assert counts.pop("creatures") == vectors["published"]["creatures"]
    assert counts == {kind: vectors["derived"][kind] for kind in ("fixed", "mirror", "rotation")}


def test_contours_match_the_vectors(vectors):
    counts = list(palago.count_contours(20).values())
    assert counts == vectors["derived"]["contours_by_smallest_creature"]
    assert sum(counts) == sum(vectors["published"]["contours"])


def test_listings_agree_with_the_counts():
    assert Counter(column(palago.list_creatures(21), "size")) == +Counter(palago.count(21))
    assert Counter(column(palago.list_contours(19), "size")) == +Counter(palago.count_contours(19))


def test_brownes_moves_find_every_creature_to_size_14():
    grown = sorted(creature.sum.encode() for creature in palago.grow(14))
    assert grown == sorted(column(palago.list_creatures(14), "sum"))


def test_a_listing_is_canonical_and_in_order():
    chunks = list(palago.list_creatures(18, 17))
    rows = list(zip(*(column(chunks, key) for key in ("size", "sum", "contour")), strict=True))
    places = []
    for size, text, contour in rows[::97]:
        creature = Creature.from_sum(text.decode())
        assert (creature.size, creature.free_sum) == (size, text.decode())
        assert creature.contour == contour.decode()
        places.append((size, min(creature.contour, creature.mirror.contour)))
    assert places == sorted(places)


def test_symmetric_counts_agree_with_the_creatures(small):
    def placed(tiles):
        q0, r0 = min(tiles)
        return {(q - q0, r - r0): turn for (q, r), turn in tiles.items()}

    threefold = Counter()
    for creature in small:
        if placed(lattice.turned(creature.tiles)) == placed(creature.tiles):
            threefold[creature.size] += len({creature, creature.mirror})
    assert threefold == +Counter(palago.census(13)["rotation"])


def test_pruning_loses_nothing(monkeypatch):
    """The bound bites hardest at the largest size, so each size has a sweep of its own."""
    pruned = [palago.census(size) for size in range(1, 27)]
    monkeypatch.setattr(
        strips,
        "sweep",
        lambda size, rules, *rest: sweep.sweep(
            size, (rule._replace(weight=0) for rule in rules), *rest
        ),
    )
    whole = palago.census(26)
    for size, counts in enumerate(pruned, 1):
        assert all(counts[kind][size] == whole[kind][size] for kind in whole)


def test_counts_run_smoothly_past_64_bits():
    counts = counting.run_task(counting.CountTask("fixed", 80, 6))
    assert counts[50] < 2**64 < counts[76]
    ratios = [after / before for before, after in pairwise(counts[50:])]
    assert max(ratios) / min(ratios) < 1.05
    assert max(size for size in range(99) if 3**size < 2**128) == sweep.MAX_COUNTED


def test_tasks_run_in_other_processes():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert palago.count(22, executor=pool) == palago.count(22)
        assert palago.count_contours(12, executor=pool) == palago.count_contours(12)
        remote = column(palago.list_creatures(12, executor=pool), "sum")
    assert remote == column(palago.list_creatures(12), "sum")


def test_shards_merge_and_faults_are_caught():
    parts, ledger = counting.tasks(18), {}
    counting.run_tasks(parts[::2], ledger)
    with pytest.raises(InputError, match="no whole result"):
        counting.merge(18, ledger)
    counting.run_tasks(parts[1::2], ledger)
    assert counting.merge(18, ledger) == palago.census(18)
    ledger["fixed 18 5"][17] += 1
    with pytest.raises(InputError, match="do not fit"):
        counting.merge(18, ledger)


def test_memory_sets_the_threads_and_the_limit(monkeypatch):
    monkeypatch.setattr(counting, "thread_count", lambda: 8)
    monkeypatch.setattr(counting, "machine_memory", lambda: 4e9)
    assert counting._threads_that_fit(counting.tasks(48)) == 8
    assert counting._threads_that_fit(counting.tasks(59)) == 1
    with pytest.raises(LimitError, match="GB of memory"):
        palago.count(64)
    with pytest.raises(InputError, match="at most 80"):
        palago.count(81)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_count_resumes_with_the_same_answer(cli, monkeypatch, how, counts_to_38):
    expected, path = counts_to_38, Path("count.json")
    arguments = ["palago", "count", "38", "--json", "--checkpoint", str(path)]
    source = {"PYTHONPATH": str(Path(tilery.__file__).parents[1]), "TILERY_THREADS": "1"}
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell job ignores it
    with subprocess.Popen(
        [sys.executable, "-m", "tilery", *arguments], env=os.environ | source
    ) as run:
        while run.poll() is None and not Checkpoint(path):
            time.sleep(0.005)
        run.send_signal(how)
    saved, again, run_task = set(Checkpoint(path)), [], counting.run_task
    monkeypatch.setattr(counting, "run_task", lambda t, w: again.append(t.name) or run_task(t, w))
    assert json.loads(cli(*arguments).stdout)["creatures"] == json.loads(json.dumps(expected))
    assert saved and again and not saved & set(again)


def test_a_stored_checkpoint_keeps_its_meaning():
    stored = {
        "fixed 9 3": [0, 0, 0, 0, 0, 0, 0, 1, 2, 13],
        "mirror 9 1": [0, 0, 0, 0, 0, 1, 1, 0, 0, 2],
        "rotation 9 1": [0, 0, 0, 0, 0, 0, 1, 0, 0, 0],
    }
    assert {t.name: counting.run_task(t) for t in counting.tasks(9) if t.name in stored} == stored


def test_a_checkpoint_never_replaces_another_file_or_hides_damage():
    path = Path("notes.json")
    path.write_text('{"notes": 1}')
    with pytest.raises(InputError, match="not a checkpoint"):
        Checkpoint(path)
    path.unlink()
    Checkpoint(path)["task"] = [2**70 + 1]
    path.write_text(json.dumps(json.loads(path.read_text()), indent=2), encoding="utf-8-sig")
    assert Checkpoint(path) == {"task": [2**70 + 1]}
    path.write_bytes(path.read_bytes().replace(b"3425", b"3424"))
    with pytest.raises(InputError, match="has changed"):
        Checkpoint(path)


@given(st.binary() | st.from_regex(rb'\{"tilery_checkpoint": [1\[\]]+(, "results": \{?\}?)?\}'))
def test_any_file_is_a_checkpoint_or_a_refusal(content):
    Path("fuzz.json").write_bytes(content)
    with suppress(TileryError):
        assert not Checkpoint(Path("fuzz.json"))


def test_a_fit_foretells_larger_counts(vectors, counts_to_38):
    counts = counts_to_38
    trend = palago.fit({size: counts[size] for size in range(1, 31)})
    assert trend.at(38) == pytest.approx(counts[38], rel=0.02)
    assert trend.total(38) == pytest.approx(sum(counts.values()), rel=0.02)
    for kind, estimates in counting.trend.ESTIMATES.items():
        ours = {str(size): count for size, count in estimates.items()}
        ours["total_to_48"] = counting.trend.ESTIMATED_TOTALS[kind]
        assert ours == vectors["published"][f"estimated_{kind}"]
    with pytest.raises(InputError):
        palago.fit(palago.count(9))


@pytest.mark.parametrize("last", range(16, 25))
def test_a_fit_to_few_sizes_is_within_a_factor_of_two_at_48(last):
    assert 0.5 < palago.fit(palago.count(last)).at(48) / 536_730_557_427_260_344 < 2


def test_a_fit_refuses_what_it_cannot_say():
    counts = palago.census(16)
    with pytest.raises(InputError, match="0 at size 10"):
        palago.fit(counts["rotation"])
    fitted = palago.fit(counts["creatures"])
    assert fitted.total(500) < float("inf")
    for size in (0, 501):
        with pytest.raises(InputError, match="`size`"):
            fitted.at(size)


def test_a_chart_may_end_at_a_size_that_has_no_creature(cli):
    cli("palago", "trend", 4, "--creatures-to", 16, "--contours-to", 16, "-o", "a.svg")


def test_a_fit_keeps_only_the_figures_that_it_knows(cli):
    fitted = palago.fit(palago.count(20))
    assert (fitted.growth, fitted.at(20), fitted.at(21)) == (2.92, 167_622, 451_000)
    assert (fitted.total(20), fitted.total(48)) == (sum(palago.count(20).values()), 7.77e17)
    cli("palago", "trend", 200, "--creatures-to", 20, "--contours-to", 16, "-o", "a.csv")
    last = Path("a.csv").read_text().splitlines()[-1].split(",")[1]
    assert len(last) > 80 and len(last.rstrip("0")) <= 3
