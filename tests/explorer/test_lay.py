"""Laying tiles by hand, as a person does."""

import re

import pytest
from playwright.sync_api import expect

import tilery

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}


def test_a_dead_end_is_marked_laid_and_lifted(visit, cli):
    visit.open("lay")
    expect(visit.caption).to_contain_text("1 tile, with a way on")
    visit.page.mouse.click(*visit.at(right=150))
    expect(visit.card).to_contain_text("This one can go on")
    visit.press("Lay it")
    expect(visit.caption).to_contain_text("2 tiles, with a way on;")
    visit.download_equals_the_commands_output(cli, "svg")

    visit.page.locator("#canvas").press("e")
    expect(visit.card).to_contain_text("Tile 1 of")
    visit.page.locator("#canvas").press("T")
    expect(visit.card).to_contain_text("leads to a dead end")
    visit.page.locator("#canvas").press("Enter")
    expect(visit.caption).to_have_text("3 tiles, at a dead end")
    visit.settle()
    visit.page.reload()
    visit.press("Lift 1 tile")
    expect(visit.caption).to_contain_text("2 tiles, with a way on")
    visit.page.keyboard.press("Control+z")
    expect(visit.caption).to_have_text("3 tiles, at a dead end")


@pytest.mark.parametrize("visit", [PHONE], indirect=True)
def test_the_puzzle_gives_no_hint_by_touch(visit):
    visit.open("lay?family=p3&hints=false")
    visit.page.touchscreen.tap(*visit.at(right=90))
    expect(visit.card).to_contain_text("Tile 1 of 4")
    expect(visit.card).not_to_contain_text("This one")
    visit.press("Lay it")
    expect(visit.caption).to_have_text(re.compile(r"2 tiles, [a-z ]+$"))


def test_a_dropped_file_is_continued_and_filled(visit):
    patch = tilery.tiling("hat", seed=2).patch((0, 0, 20, 14))
    patch.save("laid.svg")
    visit.open("lay")
    visit.drop("laid.svg")
    expect(visit.caption).to_contain_text(f"{len(patch)} tiles, with a way on;")
    visit.forgive(422)  # it was tried as Spectres first
    visit.page.locator("#canvas").press("e")
    visit.press("Lay it")
    expect(visit.caption).to_contain_text(f"{len(patch) + 1} tiles, with a way on;")
    visit.press("Fill")
    expect(visit.page).to_have_url(re.compile(r"#plane\?.*family=hat.*start=\w+"))
    expect(visit.caption).to_contain_text("About")


def test_a_saved_continuation_asks_which_layer_was_laid(visit):
    patch = tilery.tiling("hat").patch((0, 0, 9, 9))
    tilery.locate("hat", patch).save("table.svg")
    visit.open("lay")
    visit.drop("table.svg")
    assert "'laid'" in visit.refusal("Layer")
    visit.type("Layer", "laid")
    visit.control("Tiles").select_option(label="Hat")
    expect(visit.caption).to_contain_text(f"{len(patch)} tiles, with a way on;")
    visit.forgive(422)  # they were tried as Spectres first
