// The *stage*, which shows how a set of Wang tiles works. Its *array* is a random map of the set,
// and its *sheet*, on the card, has each of the set's tiles. A *walker* follows the paths across
// the array, leaving each tile by an *exit*: a side that a path crosses.

import { h } from "../../dom.js";
import { paint } from "../../drawing/backdrop.js";
import { minus } from "../../drawing/geometry.js";
import { section } from "../../form/form.js";
import { seedRow, switchRow, textRow } from "../../form/inputs.js";
import { menuRow, paletteRows, radioRow } from "../../form/lists.js";
import { Choices } from "../../parts/choices.js";
import { Exporter } from "../../parts/exporter.js";
import { Links } from "../../parts/links.js";
import { Pointer } from "../../parts/pointer.js";
import { SceneView } from "../../scene-view.js";
import { required } from "../../tools.js";
import { Grid, isOnMap } from "./grid.js";
import { Walker } from "./walker.js";

/** @import { Point } from "../../drawing/camera.js" */
/** @import { Form } from "../../form/form.js" */
/** @import { Fields } from "../../server/replies.js" */
/** @import { Shell } from "../../shell/shell.js" */

const SET_NAMES = {
  edge: "Edge tiles",
  corner: "Corner tiles",
  mixed: "Edge and corner tiles",
  blob: "Blob tiles",
  flow: "Flow tiles",
  paths: "Paths, with no dead end",
  "reduced-flow": "Reduced flow tiles",
  twin: "Twin tiles",
  "three-colour": "3-edge tiles with all three colours",
  "subset-01": "3-edge tiles of colours 0 and 1",
  "subset-12": "3-edge tiles of colours 1 and 2",
  "subset-02": "3-edge tiles of colours 0 and 2",
};
const SHEET_PIXELS = 640;

/** @extends {SceneView<"wang random", "stage">} */
export class RandomArray extends SceneView {
  starts = { set: "edge", size: "16x12" };
  /** @type {Links} */
  links = new Links(this, { otherValues: ["heading"] });
  /** @type {Choices} */
  choices = new Choices(this, { dependsOn: ["set", "colours"] });
  /** @type {Exporter} */
  exporter = new Exporter(this, { purposes: { ".csv": "Tile indices" } });
  pointer = new Pointer({
    cursor: () => (this.#walker.hasWalk ? "pointer" : "grab"),
    click: (point) => this.#walkFrom(point),
  });
  #walker = new Walker(this);
  #sheet = h("canvas", { role: "img", ariaLabel: "The sheet of the set" });
  /** The recipe that the picture is of, as JSON. A new walk needs no new picture. */
  #drawnRecipe = "";

  constructor(/** @type {Shell} */ shell) {
    super(shell, "wang random", "stage");
  }

  layout(/** @type {Form} */ form) {
    return [
      section(
        "Array",
        menuRow(form, "set", { names: SET_NAMES }),
        textRow(form, "colours", {
          half: true,
          placeholder: "2",
          when: () => form.offers("colours"),
        }),
        textRow(form, "size", { half: true }),
        seedRow(form),
        switchRow(form, "wrap", { label: "Repeat at the sides" }),
        textRow(form, "border", { label: "Colour of the border", half: true, placeholder: "Any" }),
        textRow(form, "weights", {
          half: true,
          placeholder: "Equal",
          when: () => form.offers("weights"),
        }),
      ),
      section(
        "Walker",
        radioRow(form, "rule", {
          label: "Where it can, it turns",
          help: "It leaves a tile only by an exit, keeps to one colour, and turns back only at a dead end.",
          choices: () => [
            ["left", "Left"],
            ["right", "Right"],
            ["ahead", "Ahead"],
            ["random", "At random"],
          ],
          get: () => this.values.rule || "left",
        }),
        textRow(form, "walker", {
          label: "It starts at",
          help: "Or click a tile.",
          placeholder: "column,row",
          set: (walker) => this.set({ walker, heading: "" }),
          when: () => form.offers("rule"),
        }),
      ),
      section(
        "Look",
        menuRow(form, "style", { unset: "One that suits the set" }),
        switchRow(form, "labels", { label: "Indices" }),
        paletteRows(form, { unset: "The style’s own" }),
      ),
    ];
  }

  /** Edge tiles are drawn as paths unless a style is chosen, so that their exits show. */
  recipe(/** @type {Fields} */ added = {}) {
    const recipe = super.recipe(added);
    const isFlow = String(recipe.set).endsWith("flow");
    // Flow tiles have a style of their own, and some sets cannot be drawn as paths.
    if (isFlow || this.choices.whyBarred("style", "path")) return recipe;
    return { style: "path", ...recipe };
  }

  /** Only a set whose tiles have exits can be walked on. */
  get #canWalk() {
    return this.form.offers("rule");
  }

  async load() {
    const { walker, heading, rule } = this.values;
    const recipe = JSON.stringify(this.recipe());
    this.#walker.clear();
    if (recipe !== this.#drawnRecipe) {
      await super.load();
      await this.#paintSheet();
      this.#drawnRecipe = recipe;
    }
    this.#walker.place(
      this.#canWalk ? await this.requests.ask("walk", { walker, heading, rule }) : null,
    );

    // The card is made once, so that its buttons keep the focus.
    if (this.card.content) return;
    const sheet = h("div.sheet", {}, this.#sheet, this.#walker.marker);
    this.card.show("The set", [this.#walker.controls, sheet]);
  }

  async #paintSheet() {
    const { scene } = required(this.reply).sheet;
    const scale = SHEET_PIXELS / (scene.box[2] - scene.box[0]);
    const { bitmap } = await paint(scene, scene.box, { scale }, { paper: "#0000" });
    this.#sheet.width = bitmap.width;
    this.#sheet.height = bitmap.height;
    required(this.#sheet.getContext("bitmaprenderer")).transferFromImageBitmap(bitmap);
  }

  async #walkFrom(/** @type {Point} */ point) {
    if (!this.reply || !this.#canWalk) return;
    const grid = new Grid(this.reply.grid);
    const cell = grid.cellAt(point);
    if (!isOnMap(cell, this.reply.report)) return;
    await this.set({ walker: cell.join(), heading: nearestSide(minus(point, grid.pointOf(cell))) });
    this.#walker.walkFromStart();
  }

  draw(/** @type {CanvasRenderingContext2D} */ context) {
    super.draw(context);
    this.#walker.draw(context);
  }
}

/** Name the side of a cell that is nearest to a point, which is measured from its middle. */
function nearestSide(/** @type {Point} */ [x, y]) {
  if (Math.abs(x) > Math.abs(y)) return x > 0 ? "E" : "W";
  return y > 0 ? "N" : "S";
}
