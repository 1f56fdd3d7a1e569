"""The extension, in Tiled itself."""

import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from meadows import (
    GRASS,
    LILY,
    WATER,
    corners_of,
    ground_of,
    lakes,
    read_level,
    write_example,
    write_level,
)

import tilery

#: Selects some cells, and saves the map after each action and after one Undo.
DRIVER = """
let hasBegun = false;
tiled.activeAssetChanged.connect((map) => {
  if (!map || hasBegun) return;
  hasBegun = true;
  const save = (name) => tiled.mapFormat("tmx").write(map, `${FOLDER}/${name}.tmx`);
  save("before");
  const selections = Object.entries(SELECTIONS);
  for (const [action, box] of selections) {
    map.currentLayer = map.layerAt(0);
    map.selectedArea.set(Qt.rect(...box));
    tiled.trigger(`Tilery${action}`);
    save(action);
    map.undo();
    save(`${action} undone`);
  }
  save("done");
});
"""


@pytest.fixture
def in_tiled(cli, program, monkeypatch, tmp_path):
    """Run some actions on a level, and return a level for each, having checked its Undo."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    cli("tiled")
    own = {name: str(tmp_path) for name in ("HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")}
    source = {"PYTHONPATH": str(Path(tilery.__file__).parents[1])}
    environment = os.environ | own | source | {"QT_QPA_PLATFORM": "offscreen"}
    # On starting, Tiled would ask its website for news and for the latest version.
    settings = "[Install]\nCheckForUpdates=false\nDisplayNews=false\n"
    Path("config/mapeditor.org").mkdir()
    Path("config/mapeditor.org/tiled.conf").write_text(settings)
    # Where the system allows, it has no network at all.
    can_isolate = subprocess.run([program("unshare"), "-rn", "true"]).returncode == 0
    offline = ["unshare", "-rn"] if can_isolate else []

    def run(level, selections):
        given = f"const FOLDER = {json.dumps(str(tmp_path))}, SELECTIONS = {selections};"
        Path("config/tiled/extensions/driver.js").write_text(given + DRIVER)
        command = [*offline, program("tiled"), "--new-instance", level]
        with (
            Path("log.txt").open("w") as log,
            subprocess.Popen(command, env=environment, stdout=log, stderr=log) as editor,
        ):
            deadline = time.monotonic() + 120  # the command may have to compile
            while editor.poll() is None and time.monotonic() < deadline:
                if Path("done.tmx").exists():
                    break
                time.sleep(0.1)
            editor.kill()
        assert Path("done.tmx").exists(), Path("log.txt").read_text()
        assert not [*Path().glob("*.tilery-*")]
        # Tiled does not take back the ids that it has given out, which are on the second line.
        before = Path("before.tmx").read_text().splitlines()[2:]
        for action in selections:
            assert Path(f"{action} undone.tmx").read_text().splitlines()[2:] == before
        return {action: read_level(f"{action}.tmx") for action in selections}

    return run


@pytest.mark.parametrize("corner", [(0, 0), (-32, 16)], ids=["finite", "infinite"])
def test_each_action_changes_the_selection_in_one_step(in_tiled, corner):
    write_example()
    ground = ground_of(lakes(48))
    ground[14:17, 38:42] = ground_of(np.full((2, 2), WATER))[0, 0]  # a rough pond
    ground[36:40, 16:22] = 0
    example = {"name": "example", "type": "file", "value": "example.tmj"}
    write_level("my level.tmj", {"Ground": ground}, with_things=False, properties=[example])
    level = json.loads(Path("my level.tmj").read_text())
    x, y = corner
    if any(corner):
        cells = level["layers"][0].pop("data")
        level["layers"][0]["chunks"] = [{"x": x, "y": y, "width": 48, "height": 48, "data": cells}]
        Path("my level.tmj").write_text(json.dumps(level | {"infinite": True}))

    boxes = {"Tidy": (36, 12, 8, 7), "Fill": (15, 35, 8, 6), "Decorate": (0, 0, 48, 24)}
    moved = {name: [x + left, y + top, *size] for name, (left, top, *size) in boxes.items()}
    made = in_tiled("my level.tmj", moved)

    for name in ("Tidy", "Fill"):
        left, top, width, height = boxes[name]
        after = made[name][0]["Ground"]
        changed = after != ground
        assert 0 < changed.sum() == changed[top : top + height, left : left + width].sum()
        corners = corners_of(after[top - 1 : top + height + 1, left - 1 : left + width + 1])
        assert (corners[:, :-1, :2] == corners[:, 1:, :1:-1]).all()  # east sides, and west
    assert made["Fill"][0]["Ground"].all()

    layers, rocks = made["Decorate"]
    assert [*layers] == ["Ground", "Low", "High", "Solid"]
    assert np.array_equal(layers["Ground"], ground) and not layers["Low"][24:].any()
    assert (layers["Low"] == LILY).any()
    assert (corners_of(ground)[layers["Low"] == LILY] == WATER).all()
    assert (corners_of(ground)[layers["High"] > 0] == GRASS).all()
    assert rocks and {one["type"] for one in rocks} == {"rock"}


def test_only_our_own_file_is_replaced(cli):
    for _ in range(2):
        cli("tiled", "--folder", "project/extensions")
    Path("project/extensions/tilery.js").write_text("mine")
    assert "is not Tilery's" in cli("tiled", "--folder", "project/extensions", status=2).output
    assert Path("project/extensions/tilery.js").read_text() == "mine"
