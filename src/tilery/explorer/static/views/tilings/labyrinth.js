// A maze whose rooms are the tiles of any tiling.

import { foldedSection, section } from "../../form/form.js";
import { seedRow, sliderRow, switchRow, textRow } from "../../form/inputs.js";
import { menuRow, paletteRows, radioRow } from "../../form/lists.js";
import { Choices } from "../../parts/choices.js";
import { Drops } from "../../parts/drops.js";
import { Exporter } from "../../parts/exporter.js";
import { Links } from "../../parts/links.js";
import { Pointer } from "../../parts/pointer.js";
import { SceneView } from "../../scene-view.js";
import { rounded } from "../../text.js";
import { edgeShapeRow, ruleFileRow, TILING_FIELDS, tilingRows, usesAsRule } from "./gallery.js";
import { Tuning } from "./tuning.js";

/** @import { Point } from "../../drawing/camera.js" */
/** @import { Form } from "../../form/form.js" */
/** @import { Fields, Pictured } from "../../server/replies.js" */
/** @import { Shell } from "../../shell/shell.js" */
/** @import { Values } from "../../state.js" */

/** Any of these says how large the maze is, and so overrules "Tiles across". */
const EXTENTS = ["size", "box", "region", "cells"];
const HEIGHT_TO_WIDTH = 0.7;

/** @extends {SceneView<"maze", "picture">} */
export class Labyrinth extends SceneView {
  starts = { family: "spectre", across: "22" };
  /** @type {Links} */
  links = new Links(this, {
    otherValues: ["tuned"],
    shownElsewhere: ["a", "b", "entrance", "goal"],
  });
  /** @type {Choices} */
  choices = new Choices(this, {
    dependsOn: TILING_FIELDS,
    overrides: () => this.#tuning.overrides,
  });
  /** @type {Drops} */
  drops = new Drops(this, {
    fields: ["family", "profile"],
    uses: (dropped) => usesAsRule(this, dropped),
  });
  /** @type {Exporter} */
  exporter = new Exporter(this, {
    purposes: { ".svg": "Drawing", ".dxf": "Walls to cut", ".csv": "Passages" },
  });
  pointer = new Pointer({
    cursor: () => "pointer",
    click: (point, secondary) => this.#moveEnd(point, secondary),
  });
  /** The end that a click moves. A secondary click moves the other. */
  #end = "goal";
  /** @type {Tuning} */
  #tuning = new Tuning(this);

  constructor(/** @type {Shell} */ shell) {
    super(shell, "maze", "picture");
  }

  layout(/** @type {Form} */ form) {
    const share = { min: 0, max: 1, step: 0.05 };
    return [
      section(
        "",
        tilingRows(form),
        ruleFileRow(form),
        seedRow(form, { half: true }),
        edgeShapeRow(form),
        this.#tuning.sliderRow(form),
      ),
      section(
        "Maze",
        sliderRow(form, "across", {
          label: "Tiles across",
          min: 4,
          max: 100,
          step: 1,
          whyDisabled: () =>
            (this.values.size || this.values.region) && "a size or an outline is given",
        }),
        sliderRow(form, "braid", { label: "Loops", ...share }),
        sliderRow(form, "newest", { label: "Winding", ...share }),
        switchRow(form, "solve"),
        radioRow(form, "end", {
          label: "A click moves the",
          choices: () => [
            ["goal", "Goal"],
            ["entrance", "Entrance"],
          ],
          get: () => this.#end,
          set: (end) => {
            this.#end = end;
          },
        }),
      ),
      section(
        "Look",
        menuRow(form, "colouring", {
          label: "Colour by",
          names: { proper: "No neighbours alike" },
        }),
        paletteRows(form, { unset: "Pale" }),
      ),
      foldedSection(
        "More",
        textRow(form, "size", { half: true, placeholder: "60x40", errorsOf: ["box", "max_tiles"] }),
        textRow(form, "maze_seed", { half: true }),
        textRow(form, "wall_colour", { half: true }),
        textRow(form, "wall_width", { half: true }),
      ),
    ];
  }

  set(/** @type {Values} */ changes) {
    return super.set(this.#tuning.withTunedFamily(changes));
  }

  /** Tiles differ in width, so the size that holds so many of them comes from the tiling. */
  recipe(/** @type {Fields} */ fields = {}) {
    const added = { ...this.#tuning.overrides, ...fields };
    const width = Number(this.values.across) * (this.choices.reply.tile_width ?? 0);
    if (!width || EXTENTS.some((name) => this.values[name])) return super.recipe(added);
    const sides = [width, width * HEIGHT_TO_WIDTH].map((side) => Number(side.toPrecision(3)));
    return super.recipe({ size: sides.join("x"), ...added });
  }

  describe(/** @type {Pictured<"maze">} */ { lines }) {
    this.caption = [...lines, "Click a tile to move an end there"].join(" · ");
  }

  /** An end is placed by its shares of the maze's width and height. */
  #moveEnd(/** @type {Point} */ [x, y], /** @type {boolean} */ secondary) {
    if (!this.bounds) return;
    const [x0, y0, x1, y1] = this.bounds;
    const shares = [(x - x0) / (x1 - x0), (y - y0) / (y1 - y0)];
    if (!shares.every((share) => share >= 0 && share <= 1)) return;
    const otherEnd = this.#end === "goal" ? "entrance" : "goal";
    const end = secondary ? otherEnd : this.#end;
    this.set({ [end]: shares.map((share) => rounded(share, 4)).join() });
  }
}
