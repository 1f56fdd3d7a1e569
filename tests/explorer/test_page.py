"""The page in Chromium, used as a person would use it."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import tilery
from tests.explorer.conftest import VIEWS
from tilery.explorer import uploads
from tilery.explorer.wire import pack
from tilery.tilings import FAMILIES
from tilery.tilings.names import GROUPS, title_of


def test_the_plane_moves_by_mouse_and_keys_and_its_link_restores_it(visit, cli):
    visit.open("plane?view=0,0,10")
    visit.drag((0, 0), (100, 50))
    visit.expect_link("view", "-10,5,10")
    visit.page.keyboard.press("ArrowRight")
    visit.expect_link("view", "-6,5,10")
    visit.page.mouse.move(*visit.at())
    visit.page.mouse.wheel(0, -200)
    visit.expect_link("view", "[-.,0-9]+,16.487")

    visit.choose_tiling("Hat")
    visit.control("Garden").check()
    visit.control("Edge shape").select_option("wave")
    visit.press("Level 1")
    visit.type("Seed", "7")
    visit.expect_link("seed", "7")
    visit.download_equals_the_commands_output(cli, "svg")
    before = visit.pixels()
    visit.open(visit.page.url.partition("#")[2])
    assert (abs(visit.pixels() - before).max(axis=2) > 100).mean() < 0.03
    expect(visit.control("Garden")).to_be_checked()


def test_a_tile_tells_its_address_and_any_address_can_be_visited(visit):
    world = tilery.tiling("spectre")
    visit.open("plane?view=3.5,2,20")
    visit.page.mouse.click(*visit.at())
    tile = world.tile_at(3.5, 2)
    expect(visit.card.locator(".headline")).to_have_text(tile.address)
    expect(visit.card.get_by_label("Ancestors")).to_contain_text(tile.supertile(0).kind)
    visit.press(beside := tile.neighbour(0)[0].address)
    expect(visit.card.locator(".headline")).to_have_text(beside)

    far = world.tile_at(0, 0, origin=(10**40, -(10**40)))
    visit.type("Go to an address", far.address.lower())
    visit.expect_link("origin", origin := "{},{}".format(*far.nearby))
    # Reshaping moves that tile by about 10⁴⁰, and the view goes with it.
    visit.control("Tile(a, b)").fill("30")
    visit.expect_link("origin", f"(?!{origin})[-,0-9]+")
    visit.press("Close the details")
    visit.page.locator("#canvas").press("Enter")
    expect(visit.card.locator(".headline")).to_have_text(far.address)


def test_every_tiling_is_chosen_by_its_picture_and_stays_drawn_however_far_out(visit):
    visit.open("plane?family=p3&view=0,0,1e-30")
    expect(visit.page.locator(".gallery h4")).to_have_text([*GROUPS])
    for family in FAMILIES:
        choice = visit.page.locator(f".gallery label:has([value={family}])")
        assert choice.locator("img").evaluate("picture => picture.naturalWidth")
        assert choice.inner_text().strip() == title_of(family)
        choice.click()
        expect(visit.page.locator("#strip")).to_contain_text(f"patch {family} ")
        if family == "multigrid":  # the first with no supertiles, which is slow so far out
            visit.press("Reset the view")
    visit.page.mouse.click(*visit.at(200, -250))
    expect(visit.card).to_contain_text("Turned")
    assert visit.card.bounding_box()["x"] + visit.card.bounding_box()["width"] < visit.at(200)[0]


def test_a_maze_on_a_dropped_rule(visit, cli, shared):
    Path("mine.json").write_bytes((shared / "rules/chair.json").read_bytes())
    visit.open("plane")
    visit.drop(shared / "rules/pinwheel.json")
    assert "orientations" in visit.refusal("Or your own")
    visit.drop("mine.json")
    visit.expect_link("family", "mine.json")
    visit.download_equals_the_commands_output(cli, "svg")
    visit.press("Make a maze on this tiling")
    expect(visit.caption).to_contain_text("perfect maze")
    visit.page.mouse.click(*visit.at())
    visit.expect_link("goal", "0.5,0.5")
    visit.download_equals_the_commands_output(cli, "svg")


def test_a_link_is_read_as_the_command_would_read_it(visit):
    visit.open("plane?origin=1e30,0&box=0,0,44,10&outline-width=0.2&labels&supertiles=7&sead=2")
    strip = visit.page.locator("#strip")
    expect(strip).to_contain_text(re.compile(f"--box 0,-[.0-9]+,44,[.0-9]+ --origin {10**30},0 "))
    expect(strip).to_contain_text(re.compile("--outline-width 0.2 --supertiles 7 --labels"))
    expect(visit.page.get_by_text("This view has no sead to set")).to_be_visible()
    visit.press("7")
    expect(strip).not_to_contain_text("--supertiles")
    visit.open("plane?family=hat&tile=09105H")  # as links once named the chosen tile
    expect(visit.card.locator(".headline")).to_have_text("09105H")


def test_far_out_supertiles_stand_in_for_tiles(visit):
    visit.open("plane?view=0,0,4")
    expect(visit.caption).to_have_text(re.compile(r"About [\d,]+ tiles$"))
    for _ in range(2):
        visit.press("Zoom out")
    expect(visit.caption).to_contain_text("as supertiles of level")


def test_an_error_is_shown_as_text_beside_its_cause(visit):
    visit.open("plane")
    visit.type("Seed", "<b>one</b>")
    assert visit.refusal("Seed") == "“Seed” must be a number, not '<b>one</b>'."
    expect(visit.page.locator("#export")).to_be_disabled()
    visit.type("Seed", "2")
    expect(visit.page.locator("#export")).to_be_enabled()
    visit.type("Go to an address", "12345")
    assert "is not a spectre address" in visit.refusal("Go to an address")
    visit.choose_tiling("Hat")
    expect(visit.control("Go to an address")).not_to_have_attribute("aria-invalid", "true")


def test_a_floor_from_a_size_or_a_file(visit, cli):
    visit.open("plan?region=1x1m&effort=0.1")
    visit.type("Size or corners", "2 x 1,5 m")
    visit.type("Tile size", "35cm")
    visit.type("Grout", "2mm")
    visit.expect_link("grout", "2mm")
    words = "plan spectre --region 2x1.5m --span 35cm --grout 2mm --effort 0.1"
    whole, cut, slivers = re.search(
        r"(\d+) whole tiles and (\d+) cut pieces, with (\d+) sliver", cli(*words.split()).output
    ).groups()
    expect(visit.card.locator(".tallies b")).to_have_text([whole, cut, slivers])
    visit.download_equals_the_commands_output(cli, "pdf")

    visit.page.get_by_role("link", name="Cut sheet").click()
    expect(visit.card).to_contain_text("This sheet")
    Path("my sheet.csv").write_text("0,0\n30,0\n30,20\n0,25")
    visit.control("Or an outline").set_input_files("my sheet.csv")
    assert "states no unit" in visit.refusal("Unit")
    visit.control("Unit").select_option("cm")
    expect(visit.caption).to_contain_text("300 mm x 250 mm")
    visit.download_equals_the_commands_output(cli, "svg")


def test_painting_terrain(visit, cli):
    blank = "/".join(["0000000"] * 5)
    visit.open(f"terrain?tileset=blob&colours=&terrain={blank}")
    before = visit.pixels()
    visit.drag((-110, 0), (110, 0))
    visit.expect_link("terrain", "0000000/0000000/0011100/0000000/0000000")
    assert (visit.pixels() != before).any(axis=2).mean() > 0.03
    visit.control("Inspect").check()
    visit.page.mouse.click(*visit.at())
    expect(visit.card.locator(".sum")).to_have_text(
        "0×1 + 0×2 + 1×4 + 0×8 + 0×16 + 0×32 + 1×64 + 0×128 = 68"
    )
    visit.download_equals_the_commands_output(cli, "png")
    visit.press("Undo")
    visit.expect_link("terrain", blank)


def test_a_dropped_tile_set_is_restored_after_the_server_has_let_it_go(visit, cli, shared, server):
    folder = shared / "wang/tilesets/desert"
    text = (folder / "desert.tsx").read_text().replace('"Brick"', '"&lt;i&gt;Brick"')
    Path("desert.tsx").write_text(text)
    Path(image := "tmw_desert_spacing.png").write_bytes((folder / image).read_bytes())
    visit.open("terrain?colours=2&terrain=00000/00000/00000")
    visit.control("Or your own").set_input_files("desert.tsx")
    assert image in visit.refusal("Or your own")
    visit.control("Or your own").set_input_files(image)
    visit.control("<i>Brick").check()
    visit.settle()
    visit.page.mouse.click(*visit.at())
    visit.expect_link("terrain", "11111/11211/11111")
    visit.download_equals_the_commands_output(cli, "png")

    for n in range(uploads.MAX_HELD_BYTES // uploads.MAX_BYTES):
        server.send("POST", "/api/upload", bytes([n]) * uploads.MAX_BYTES)
    visit.open(visit.page.url.partition("#")[2])
    expect(visit.caption).to_have_text("4 × 2, 5 different tiles")
    visit.forgive(409)


def test_making_and_solving_a_maze(visit, cli):
    visit.open("maze")
    visit.type("Size", "7x5")
    visit.control("Solve").check()
    expect(visit.caption).to_contain_text(re.compile("7x5 maze.*Route from"))
    visit.page.mouse.click(*visit.at())
    expect(visit.card.locator(".sum b")).to_have_text(str(tilery.wang.maze((5, 7))[2, 3]))
    visit.press("Goal here")
    expect(visit.caption).to_contain_text("to 3,2")
    visit.download_equals_the_commands_output(cli, "svg")


def test_building_a_creature(visit, cli):
    visit.open("board?tiles=&view=0,0,40")
    for place, clicks in [((0, 0), 1), ((60, -35), 2), ((60, 35), 3)]:
        visit.page.mouse.click(*visit.at(*place), click_count=clicks)
    eye = tilery.palago.Creature.from_sum("4b+5c")
    expect(visit.card).to_contain_text(re.compile(f"{eye.name}.*4b\\+5c.*{eye.contour}"))
    visit.download_equals_the_commands_output(cli, "svg")
    visit.page.mouse.click(*visit.at(), button="right")
    expect(visit.caption).to_have_text("2 tiles, 0 creatures")
    visit.type("Paste a creature", "lrrsrr")
    expect(visit.card).to_contain_text(tilery.palago.Creature.parse("lrrsrr").name)


def test_browsing_the_zoo(visit, cli):
    visit.open("zoo?size=3")
    visit.download_equals_the_commands_output(cli, "csv")
    visit.page.mouse.click(*visit.at())
    expect(visit.card).to_contain_text("4b+5c")
    visit.control("Contour").check()
    visit.download_equals_the_commands_output(cli, "svg")
    visit.press("Put it on the board")
    expect(visit.caption).to_have_text("3 tiles, 1 creature")


def test_a_view_that_cannot_be_fetched_says_what_to_do_and_spoils_no_other(visit):
    visit.open("creature")
    visit.page.route("**/board.js", lambda route: route.abort())
    visit.page.get_by_role("link", name="Board").click()
    expect(visit.page.get_by_role("alert")).to_contain_text("and reload this page")
    visit.follow("Zoo")
    visit.page.unroute("**/board.js")
    visit.page.get_by_role("link", name="Board").click()
    visit.page.reload()
    expect(visit.caption).to_contain_text("10 tiles")
    assert visit.errors.pop() == "Failed to load resource: net::ERR_FAILED"


def test_the_page_loads_nothing_but_its_own_files_and_logs_any_attempt(visit):
    visit.open("creature")
    with visit.page.expect_console_message():
        visit.page.evaluate("new Image().src = 'data:image/gif,'")
    assert "Content Security Policy" in visit.errors.pop()


def test_a_first_run_says_that_it_is_compiling(visit):
    status = pack({"compiling": True, "warm": False})
    visit.page.route("**/api/status", lambda route: route.fulfill(body=status))
    visit.page.goto(visit.url)
    expect(notice := visit.page.get_by_text("Compiling for this machine")).to_be_visible()
    status = pack({"compiling": False, "warm": True})
    expect(notice).to_be_hidden()


PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "color_scheme": "dark"}


@pytest.mark.parametrize("visit", [PHONE], indirect=True)
def test_a_phone_pinches_and_every_view_fits_it_with_labelled_controls(visit):
    visit.open("plane?view=0,0,10")
    session = visit.page.context.new_cdp_session(visit.page)
    for kind, spread in [("touchStart", [-30, 30]), ("touchMove", [-60, 60]), ("touchEnd", [])]:
        points = [dict(zip("xy", visit.at(right), strict=True)) for right in spread]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    visit.expect_link("view", "[-.,0-9]+,20")

    for view in VIEWS:
        visit.page.goto(f"{visit.url}#{view}{'?effort=0' * (view == 'plan')}")
        expect(visit.page.locator("body")).to_have_attribute("data-view", view)
        visit.settle()
        assert visit.page.evaluate("document.documentElement.scrollWidth") == 360
        unnamed = r"- (textbox|combobox|slider|switch|radio|radiogroup|button)(?! \"|\w)"
        assert not re.search(unnamed, visit.page.locator("body").aria_snapshot())

    expect(visit.page.locator("html")).to_have_attribute("data-theme", "dark")
    visit.press("Switch theme")
    visit.page.reload()
    expect(visit.page.locator("html")).to_have_attribute("data-theme", "light")


@pytest.mark.parametrize("visit", [PHONE], indirect=True)
def test_a_tap_on_a_phone_does_not_scroll_the_picture(visit):
    visit.open("terrain?terrain=000/010/000")
    visit.control("Inspect").check()
    visit.page.evaluate("scrollTo(0, 0)")
    middle = visit.at()
    visit.page.touchscreen.tap(*visit.at(20, 20))
    expect(visit.card).to_contain_text("Id in the set")
    assert visit.at() == middle
