// Palago creatures: one in every notation, and the zoo of all the smallest. A *creature* is a
// closed region of one colour. Its *sum* lists its tiles, and its *contour* spells out its outline.

import { actions, button, code, facts, fill, h, note, themeColour } from "../../dom.js";
import { foldedSection, section } from "../../form/form.js";
import { randomSeed, textRow } from "../../form/inputs.js";
import { menuRow, paletteRows, radioRow } from "../../form/lists.js";
import { Pointer } from "../../parts/pointer.js";
import { SceneView } from "../../scene-view.js";
import { counted } from "../../text.js";
import { tilesAsText } from "./hexes.js";

/** @import { Point } from "../../drawing/camera.js" */
/** @import { Form } from "../../form/form.js" */
/** @import { Pictured } from "../../server/replies.js" */
/** @import { Notations } from "../../server/reports.js" */
/** @import { Shell } from "../../shell/shell.js" */
/** @import { View } from "../../view.js" */

const RANDOM_CREATURE_TILES = 16;

/** List the chief ways to write a creature. */
export function notations(/** @type {Notations} */ { sum, contour, size }) {
  return facts(["Sum", code(sum)], ["Contour", code(contour)], ["Tiles", size]);
}

export async function fetchRandomCreature(/** @type {View} */ view, /** @type {number} */ size) {
  const fields = { size, seed: randomSeed() };
  const { report } = await view.requests.askAbout("palago random", "picture", fields);
  return report;
}

/** The look of a picture that lies straight on the page, with labels in the theme's colour. */
function withoutPaper() {
  return { paper: "#0000", ink: themeColour("ink") };
}

/** @extends {SceneView<"palago show", "picture">} */
export class Creature extends SceneView {
  starts = { creature: "Denis" };

  constructor(/** @type {Shell} */ shell) {
    super(shell, "palago show", "picture");
  }

  layout(/** @type {Form} */ form) {
    return [
      section(
        "Creature",
        textRow(form, "creature", {
          label: "Sum, contour or name",
          beside: button("Random", () => this.#pickAtRandom()),
        }),
        menuRow(form, "notation", { label: "Read it as", unset: "Whichever fits" }),
        radioRow(form, "picture"),
      ),
      section("Colour", paletteRows(form, { unset: "Red and yellow" })),
    ];
  }

  #pickAtRandom() {
    this.loader.attempt(async () => {
      const { sum } = await fetchRandomCreature(this, RANDOM_CREATURE_TILES);
      this.set({ creature: sum, notation: "" });
    }, "creature");
  }

  /** A contour is drawn in dark ink, so it keeps its white page. */
  get look() {
    return this.values.picture === "contour" ? {} : withoutPaper();
  }

  describe(/** @type {Pictured<"palago show">} */ { report }) {
    this.caption = `${report.name}, ${counted(report.size, "tile")}`;
    const putOnBoard = () => this.shell.go("board", { tiles: tilesAsText(report.tiles) });
    this.card.show("Creature", [
      h("p.headline", {}, report.name),
      report.notes.map((text) => note(text)),
      notations(report),
      facts(
        ["Compressed", code(report.compressed)],
        ["Mirrored", code(report.mirror_sum)],
        ["Limbs", code(report.limbs)],
      ),
      actions(button("Put it on the board", putOnBoard)),
    ]);
  }
}

/** @extends {SceneView<"palago zoo", "picture">} */
export class Zoo extends SceneView {
  pointer = new Pointer({ cursor: () => "pointer", click: (point) => this.#visitAt(point) });
  #list = h("div.list", { role: "group", ariaLabel: "Creatures" });

  constructor(/** @type {Shell} */ shell) {
    super(shell, "palago zoo", "picture");
  }

  layout(/** @type {Form} */ form) {
    return [
      section("Zoo", textRow(form, "size", { label: "Up to this many tiles" })),
      section("Creatures", this.#list),
      foldedSection("Colours", paletteRows(form, { unset: "Red and yellow" })),
    ];
  }

  get look() {
    return withoutPaper();
  }

  describe(/** @type {Pictured<"palago zoo">} */ { report }) {
    this.caption = `${counted(report.creatures.length, "creature")}. Click one to open it.`;
    const buttons = report.creatures.map((creature) =>
      button([h("small", {}, creature.label), creature.name], () => this.#visit(creature)),
    );
    fill(this.#list, buttons);
  }

  #visit(/** @type {Notations} */ { sum }) {
    this.shell.go("creature", { creature: sum, picture: "tiles" });
  }

  /**
   * Each creature stands over its label, so a click means the nearest label that is not above it.
   * The labels are in the report's order.
   */
  #visitAt(/** @type {Point} */ [x, y]) {
    if (!this.reply) return;
    const { scene, report } = this.reply;
    const [x0, y0, x1, y1] = scene.box;
    if (x <= x0 || x >= x1 || y <= y0 || y >= y1) return;
    const labels = scene.layers.at(-1)?.labels ?? [];
    const distances = labels.map(([, labelX, labelY, size]) => {
      const isAbove = y <= labelY - size;
      return isAbove ? Infinity : Math.abs(x - labelX) + (y - labelY);
    });
    const nearest = report.creatures[distances.indexOf(Math.min(...distances))];
    if (nearest) this.#visit(nearest);
  }
}
