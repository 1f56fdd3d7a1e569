// Mazes of Wang tiles, and the way through them.

import { actions, button } from "../../dom.js";
import { paint } from "../../drawing/backdrop.js";
import { thumbnail } from "../../drawing/bitmaps.js";
import { drawSelection } from "../../drawing/paths.js";
import { section } from "../../form/form.js";
import { seedRow, sliderRow, switchRow, textRow } from "../../form/inputs.js";
import { menuRow, paletteRows, radioRow } from "../../form/lists.js";
import { Card } from "../../parts/card.js";
import { Choices } from "../../parts/choices.js";
import { Exporter } from "../../parts/exporter.js";
import { Links } from "../../parts/links.js";
import { Pointer } from "../../parts/pointer.js";
import { SceneView } from "../../scene-view.js";
import { asRefusal } from "../../server/api.js";
import { alike, blank } from "../../state.js";
import { required } from "../../tools.js";
import { indexArithmetic } from "./arithmetic.js";
import { Grid, indexOfCell, isOnMap } from "./grid.js";

/** @import { Form } from "../../form/form.js" */
/** @import { Fields, Replies } from "../../server/replies.js" */
/** @import { Shell } from "../../shell/shell.js" */
/** @import { Values } from "../../state.js" */
/** @import { Cell } from "./grid.js" */

const ENDS = ["start", "goal"];
/** The fields that decide which cells can be ends. */
const SHAPE_FIELDS = ["size", "type", "weave"];
const TILE_PICTURE_PIXELS = 160;

/** @extends {SceneView<"wang maze", "maze">} */
export class Maze extends SceneView {
  starts = { size: "24x16", ends: "true" };
  /** @type {Links} */
  links = new Links(this, { otherValues: ["chosen_ends"] });
  /** @type {Choices} */
  choices = new Choices(this, { dependsOn: ["type", "weave"] });
  /** @type {Exporter} */
  exporter = new Exporter(this, { purposes: { ".csv": "Tile indices" } });
  /** @type {Card} */
  card = new Card(this, { floats: true });
  pointer = new Pointer({
    cursor: () => "pointer",
    click: (point) => {
      if (this.reply) this.#select(new Grid(this.reply.grid).cellAt(point));
    },
  });
  /** The cell that the card is about. @type {Cell | null} */
  #selected = null;
  /** The ends that are kept from another maze, and do not suit this. @type {string[]} */
  #unsuited = [];

  constructor(/** @type {Shell} */ shell) {
    super(shell, "wang maze", "maze");
  }

  layout(/** @type {Form} */ form) {
    const isSolved = () => form.value("solve") === "true";
    const showsEnds = () => isSolved() || form.value("ends") === "true";
    const share = { min: 0, max: 1, step: 0.05, when: () => form.value("type") === "perfect" };
    const end = { half: true, placeholder: "column,row", when: showsEnds };
    return [
      section(
        "Maze",
        radioRow(form, "type"),
        textRow(form, "size", { half: true }),
        seedRow(form, { half: true }),
        radioRow(form, "pick", { label: "Grow from" }),
        sliderRow(form, "braid", { label: "Loops", ...share }),
        sliderRow(form, "weave", { label: "Crossings", ...share }),
      ),
      section(
        "Route",
        switchRow(form, "solve"),
        switchRow(form, "ends", { label: "Mark the ends", when: () => !isSolved() }),
        textRow(form, "start", end),
        textRow(form, "goal", end),
      ),
      section(
        "Look",
        menuRow(form, "style", { unset: "The usual one" }),
        switchRow(form, "labels", { label: "Indices" }),
        paletteRows(form, { unset: "The style’s own" }),
      ),
    ];
  }

  /** The value `chosen_ends` lists those that were chosen since the maze last changed its shape. */
  get #chosenEnds() {
    return ENDS.filter((end) => this.values.chosen_ends?.includes(end));
  }

  set(/** @type {Values} */ changes) {
    const isSameShape = alike({ ...this.values, ...changes }, this.values, SHAPE_FIELDS);
    const earlier = isSameShape ? this.#chosenEnds : [];
    const chosen = ENDS.filter((end) => end in changes || earlier.includes(end));
    return super.set({ ...changes, chosen_ends: chosen.join() });
  }

  recipe(/** @type {Fields} */ added = {}) {
    return super.recipe({ ...blank(this.#unsuited), ...added });
  }

  whyIdle(/** @type {string} */ name) {
    return this.#unsuited.includes(name)
      ? `that does not suit this maze, so it has its own ${name}`
      : "";
  }

  async load() {
    this.#unsuited = [];
    await this.#loadWithSuitableEnds();
  }

  /** An end that was chosen in another maze may not suit this. It is then kept, but not sent. */
  async #loadWithSuitableEnds() {
    try {
      await super.load();
    } catch (error) {
      const end = asRefusal(error).field ?? "";
      const isFromAnotherMaze = ENDS.includes(end) && !this.#chosenEnds.includes(end);
      if (!isFromAnotherMaze || this.#unsuited.includes(end)) throw error;
      this.#unsuited.push(end);
      await this.#loadWithSuitableEnds();
    }
  }

  describe(/** @type {Replies["maze"]} */ { lines }) {
    this.caption = [...lines, "Click a tile to move an end there"].join(" · ");
    this.#select(this.#selected);
  }

  #select(/** @type {Cell | null} */ cell) {
    const reply = required(this.reply);
    if (cell && isOnMap(cell, reply.report)) {
      this.#selected = cell;
      this.loader.attempt(() => this.#showCard(reply, cell));
    } else {
      this.#selected = null;
      this.card.close();
    }
  }

  async #showCard(/** @type {Replies["maze"]} */ reply, /** @type {Cell} */ cell) {
    const { report, indices, grid, scene } = reply;
    const index = indices[indexOfCell(cell, report)];
    const fields = { index, set: report.set, colours: report.colours };
    const tile = await this.requests.askAbout("wang tile", "sketch", fields);
    const [x, y] = new Grid(grid).pointOf(cell);
    const box = [x - 0.5, y - 0.5, x + 0.5, y + 0.5];
    const { bitmap } = await paint(scene, box, { scale: TILE_PICTURE_PIXELS });
    if (this.#selected !== cell) return;

    const body = [
      indexArithmetic(tile.report, thumbnail(bitmap)),
      actions(
        button("Start here", () => this.set({ start: cell.join(), ends: "true" })),
        button("Goal here", () => this.set({ goal: cell.join(), ends: "true" })),
      ),
    ];
    this.card.show(`Tile ${index}, at ${cell.join(", ")}`, body, () => this.#select(null));
  }

  draw(/** @type {CanvasRenderingContext2D} */ context) {
    super.draw(context);
    if (!this.reply || !this.#selected) return;
    const grid = new Grid(this.reply.grid);
    drawSelection(context, this.viewport.camera, grid.pointOf(this.#selected), grid.outline);
  }
}
