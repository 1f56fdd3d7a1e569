// A table on which to lay tiles by hand. The value `laid` has each tile's corners, as text.
//
// A *free edge* has no tile across it. hand.js holds the tile that is being tried at one. Tiles are
// a *dead end* if no tiling holds them, and a tile is *forced* if every tiling that does has it too.

import { actions, button, note, themeColour } from "../../dom.js";
import { contains, extremes, minus } from "../../drawing/geometry.js";
import { drawCurve, drawSelection } from "../../drawing/paths.js";
import { foldedSection, section } from "../../form/form.js";
import { filesRow, sliderRow, switchRow, textRow } from "../../form/inputs.js";
import { menuRow } from "../../form/lists.js";
import { Card } from "../../parts/card.js";
import { Drops } from "../../parts/drops.js";
import { Exporter } from "../../parts/exporter.js";
import { Pointer } from "../../parts/pointer.js";
import { counted } from "../../text.js";
import { required } from "../../tools.js";
import { View } from "../../view.js";
import { isRule, titlesOfFamilies, usesAsRule } from "./gallery.js";
import { Hand } from "./hand.js";

/** @import { Box, Point } from "../../drawing/camera.js" */
/** @import { Form } from "../../form/form.js" */
/** @import { Hashes } from "../../server/api.js" */
/** @import { CertainReply, Fields, LayReply } from "../../server/replies.js" */
/** @import { Shell } from "../../shell/shell.js" */
/** @import { Values } from "../../state.js" */

/** How many tiles' widths of table show round those that are laid. */
const ROOM_TO_LAY = 2;
/** The families that a dropped file is tried as, after the one that is chosen. */
const BEST_KNOWN = ["spectre", "hat", "turtle", "p2", "p3"];
const INK = "#1c2433";
/** An opacity to put after a colour, for tiles that are not laid. */
const FAINT = "60";

/** @extends {View<"locate", LayReply>} */
export class Lay extends View {
  starts = { family: "spectre", hints: "true", level: "1" };
  /** @type {Drops} */
  drops = new Drops(this, {
    fields: ["laid", "family"],
    offered: ["family"],
    uses: (dropped) => this.#usesOf(dropped),
    check: (use) => this.requests.ask("lay", { added: use }),
  });
  /** @type {Exporter} */
  exporter = new Exporter(this, { extent: () => "Your tiles, and one way to go on" });
  /** @type {Card} */
  card = new Card(this, { floats: true });
  pointer = new Pointer({
    cursor: () => "pointer",
    hover: (point) => this.#hand.pointAt(point),
    click: (point, secondary) => this.#click(point, secondary),
    key: (key) => this.#hand.press(key),
  });
  #hand = new Hand(this);
  /** @type {CertainReply | null} */
  #certain = null;
  /** The number of the laid tile that is chosen, or −1. */
  #chosen = -1;
  /** The value `laid` that the reply is of. */
  #shownLaid = "";

  constructor(/** @type {Shell} */ shell) {
    super(shell, "locate");
  }

  layout(/** @type {Form} */ form) {
    return [
      section(
        "",
        menuRow(form, "family", {
          label: "Tiles",
          names: titlesOfFamilies(form),
          // Tiles that were laid here are of the old family, but a file's may be of the new.
          set: (family) => this.set(this.#isFromFile ? { family } : { family, laid: "" }),
        }),
        note(
          "Click beside a free edge to try a tile there, and click that tile to lay it. " +
            "Right-click it for the next tile, or a laid one to lift it. " +
            "By keys: E goes to the next edge, T to the next tile, and Enter lays it.",
        ),
        switchRow(form, "hints", {
          label: "Hints",
          help: "Mark dead ends before they are laid, and show what is forced.",
        }),
        sliderRow(form, "level", {
          label: "Supertiles of level",
          help: "Their borders are drawn once every continuation has them.",
          min: 0,
          max: 6,
          step: 1,
          when: () => this.hasHints,
        }),
        actions(
          button("Fill", () => this.#fill()),
          button("Clear", () => this.set({ laid: "" })),
        ),
        filesRow(form, "Or begin from a file", "Drop polygons, or a rule"),
        textRow(form, "layer", { when: () => this.#isFromFile }),
      ),
      foldedSection("More", textRow(form, "laid", { label: "Corners, as x,y x,y; ..." })),
    ];
  }

  get hasHints() {
    return this.values.hints === "true";
  }

  get #isFromFile() {
    return this.drops.has(this.values.laid);
  }

  /** Whether the tiles on screen are those of the values, so that a move can be made on them. */
  get isCurrent() {
    return Boolean(this.reply) && this.#shownLaid === (this.values.laid ?? "");
  }

  /** An empty table has the first tile that the server put on it. */
  recipe(/** @type {Fields} */ added = {}) {
    return super.recipe({ laid: this.values.laid || this.reply?.tiles[0].text, ...added });
  }

  /** A drop is tiles of this family or of another, or else a rule. */
  #usesOf(/** @type {Hashes} */ dropped) {
    const names = Object.keys(dropped);
    const families = new Set([this.values.family, ...BEST_KNOWN]);
    const files = JSON.stringify({ ...this.drops.hashes, ...dropped });
    /** @type {Values[]} */
    const asTiles = [...families].map((family) => ({ family, laid: names[0], layer: "", files }));
    const asRule = usesAsRule(this, dropped, names.filter(isRule));
    return [...asTiles, ...asRule.map((use) => ({ ...use, laid: "" }))];
  }

  async load() {
    const { laid = "", level } = this.values;
    const isFirst = !this.reply;
    this.reply = await this.requests.ask("lay", { added: { laid } });
    this.#shownLaid = laid;
    this.#certain = null;
    this.#chosen = -1;
    this.#hand.empty();
    if (isFirst || this.#isOutOfSight()) this.viewport.refit(isFirst);
    else this.viewport.fit();
    this.#describe();
    this.showVerdict();
    if (!this.hasHints || !this.reply.tiling) return;
    this.#certain = await this.requests.ask("certain", { level });
    this.#describe();
  }

  #isOutOfSight() {
    const [x0, y0, x1, y1] = this.viewport.camera.box();
    const corners = required(this.reply).tiles.flatMap((tile) => tile.corners);
    return !corners.some(([x, y]) => x0 < x && x < x1 && y0 < y && y < y1);
  }

  #describe() {
    const { tiles, tiling } = required(this.reply);
    this.caption = `${counted(tiles.length, "tile")}, ${tiling ? "with a way on" : "at a dead end"}`;
    if (!this.#certain) return;
    const { forced, all_forced: isAll } = this.#certain;
    this.caption += `; ${isAll ? "" : "at least "}${forced.length} forced`;
  }

  /** Put on the card what to lift, if the tiles are a dead end, and otherwise close it. */
  showVerdict() {
    this.#chosen = -1;
    if (!this.reply || this.reply.tiling) {
      this.card.close();
      return;
    }
    const { lift } = this.reply;
    this.card.show("A dead end", [
      note("No tiling holds the outlined tiles together. Without the red, the rest can go on."),
      actions(button(`Lift ${counted(lift.length, "tile")}`, () => this.#lift(lift))),
    ]);
    this.shell.redraw();
  }

  #click(/** @type {Point} */ point, /** @type {boolean} */ secondary) {
    if (!this.reply || !this.isCurrent) return;
    const clicked = this.reply.tiles.findIndex(({ corners }) => contains(corners, point));
    this.#chosen = -1;
    if (clicked < 0) {
      this.#hand.click(point, secondary);
    } else if (secondary) {
      this.#lift([clicked]);
    } else {
      this.#hand.empty();
      this.#chosen = clicked;
      const lift = button("Lift it", () => this.#lift([clicked]));
      this.card.show("A laid tile", actions(lift), () => this.showVerdict());
      this.shell.redraw();
    }
  }

  /** Lay one more tile, which is given as text. */
  lay(/** @type {string} */ text) {
    const laid = required(this.reply).tiles.map((tile) => tile.text);
    if (this.isCurrent) this.set({ laid: [...laid, text].join(";") });
  }

  /** Take up some tiles, unless that would leave the rest in pieces. */
  #lift(/** @type {number[]} */ numbers) {
    const kept = required(this.reply).tiles.filter((_, number) => !numbers.includes(number));
    const laid = kept.map((tile) => tile.text).join(";");
    this.loader.attempt(async () => {
      // The reply is not used. The server refuses tiles that are in pieces, which skips the `set`.
      await this.requests.ask("lay", { added: { laid, layer: "" } });
      await this.set({ laid });
    }, "files");
  }

  /** Open the tiling that holds the tiles, as far as the screen shows, in the Plane view. */
  #fill() {
    if (!this.reply?.tiling) {
      this.showVerdict();
      return;
    }
    // The matrix maps the tiling to the table, so its inverse takes the camera to the tiling.
    const { start, matrix } = this.reply.tiling;
    const [[a, b, right], [c, d, up]] = matrix;
    const { camera } = this.viewport;
    const [x, y] = minus([camera.x, camera.y], [right, up]);
    const determinant = a * d - b * c;
    const middle = [(d * x - b * y) / determinant, (a * y - c * x) / determinant];
    const view = [...middle, camera.scale * Math.hypot(a, c)].join();
    const { family, files = "" } = this.values;
    this.shell.go("plane", { family, start, view, files: this.drops.has(family) ? files : "" });
  }

  /** @returns {Box | null} */
  get bounds() {
    if (!this.reply) return null;
    const { tiles } = this.reply;
    const first = extremes(tiles[0].corners);
    const room = ROOM_TO_LAY * Math.max(...minus(first.high, first.low));
    const { low, high } = extremes(tiles.flatMap((tile) => tile.corners));
    return [low[0] - room, low[1] - room, high[0] + room, high[1] + room];
  }

  /**
   * Draw a polygon, or a line if it has two corners.
   * @param {CanvasRenderingContext2D} context
   * @param {Point[]} corners
   * @param {{fill?: string, stroke?: string, width?: number}} [style] Without one, it is a selection.
   */
  drawPolygon(context, corners, style) {
    const [first] = corners;
    const curve = { points: Float64Array.from(corners.flatMap((corner) => minus(corner, first))) };
    if (style) drawCurve(context, this.viewport.camera, first, curve, style);
    else drawSelection(context, this.viewport.camera, first, curve);
  }

  draw(/** @type {CanvasRenderingContext2D} */ context) {
    if (!this.reply) return;
    const { tiles, cluster, lift, inks } = this.reply;
    const forced = { fill: inks.forced + FAINT, stroke: inks.forced };
    for (const corners of this.#certain?.forced ?? []) this.drawPolygon(context, corners, forced);
    for (const [number, { corners }] of tiles.entries()) {
      const fill = lift.includes(number) ? inks.lift : inks.laid;
      this.drawPolygon(context, corners, { fill, stroke: INK });
    }
    const border = { stroke: "#fff", width: 3 };
    for (const ends of this.#certain?.borders ?? []) this.drawPolygon(context, ends, border);
    const outlined = { stroke: inks.forced, width: 3 };
    for (const number of cluster) this.drawPolygon(context, tiles[number].corners, outlined);
    if (this.#chosen >= 0) this.drawPolygon(context, tiles[this.#chosen].corners);
    this.#hand.draw(context, themeColour("accent"));
  }
}
