// The plane: any tiling to roam. selection.js holds the tile that is chosen in it.

import { actions, button } from "../../dom.js";
import { foldedSection, section } from "../../form/form.js";
import { seedRow, sliderRow, switchRow, textRow } from "../../form/inputs.js";
import { menuRow, paletteRows, togglesRow } from "../../form/lists.js";
import { Card } from "../../parts/card.js";
import { Links } from "../../parts/links.js";
import { Pointer } from "../../parts/pointer.js";
import { alike } from "../../state.js";
import { withoutWindow } from "./place.js";
import { motifRows, photoRow } from "./art.js";
import { EndlessView } from "./endless-view.js";
import { edgeShapeRow, ruleFileRow, TILING_FIELDS, tilingRows } from "./gallery.js";
import { printingSection } from "./printing.js";
import { ADDRESS_FIELDS, TileSelection } from "./selection.js";

/** @import { Form } from "../../form/form.js" */
/** @import { Fields } from "../../server/replies.js" */
/** @import { Values } from "../../state.js" */

const OUTLINED_LEVELS = ["0", "1", "2", "3", "4", "5"];
/** What a maze takes over from the plane. */
const MAZE_FIELDS = [...TILING_FIELDS, "seed", "profile"];

export class Plane extends EndlessView {
  starts = { family: "spectre" };
  /** @type {Links} */
  links = new Links(this, { otherValues: ["tuned"], read: readLink });
  /** @type {Card} */
  card = new Card(this, { floats: true });
  pointer = new Pointer({ click: (point) => this.selection.chooseAt(point) });
  selection = new TileSelection(this);

  layout(/** @type {Form} */ form) {
    return [
      section(
        "",
        tilingRows(form),
        ruleFileRow(form),
        seedRow(form, { half: true, whyDisabled: () => this.choices.reply.idle_seed }),
        edgeShapeRow(form),
        this.tuning.sliderRow(form),
      ),
      section("On each tile", motifRows(form), photoRow(form)),
      section(
        "Colour",
        menuRow(form, "colouring", {
          label: "Colour by",
          names: { auto: "Whatever suits it", proper: "No neighbours alike" },
        }),
        sliderRow(form, "level", {
          min: 0,
          max: 8,
          step: 1,
          when: () => form.value("colouring") === "supertile",
        }),
        paletteRows(form),
      ),
      section(
        "Structure",
        togglesRow(form, "supertiles", {
          choices: () => OUTLINED_LEVELS.map((level) => [level, level, `Level ${level}`]),
        }),
        switchRow(form, "labels", {
          label: "Addresses, when near",
          when: () => form.offers("labels"),
        }),
        this.selection.addressRow(form),
        actions(
          button("Make a maze on this tiling", () => this.loader.attempt(() => this.#makeMaze())),
        ),
      ),
      printingSection(form),
      foldedSection(
        "More",
        this.tuning.textRow(form, "a", "a"),
        this.tuning.textRow(form, "b", "b"),
        textRow(form, "outline", { half: true }),
        textRow(form, "outline_width", { half: true }),
        textRow(form, "colours", { half: true, when: () => !form.offers("a") }),
        this.tuning.textRow(form, "start", "Starting tile"),
      ),
    ];
  }

  async #makeMaze() {
    await this.accepted();
    const fields = Object.entries(this.recipe()).filter(([name]) => MAZE_FIELDS.includes(name));
    const values = Object.fromEntries(fields.map(([name, value]) => [name, String(value)]));
    const needed = this.drops.neededFor(Object.values(values), this.drops.hashes);
    const files = Object.keys(needed).length ? JSON.stringify(needed) : "";
    this.shell.go("labyrinth", { ...values, files });
  }

  /** In another tiling, the chosen address would mean another tile, so it is dropped. */
  set(/** @type {Values} */ changes) {
    const isSameTiling = alike({ ...this.values, ...changes }, this.values, ADDRESS_FIELDS);
    if (!isSameTiling) this.form.entryOf("address").discard();
    return super.set(isSameTiling ? changes : { ...changes, address: "" });
  }

  cameraRestored() {
    this.selection.forget();
  }

  /** In a new picture, the same tile may have another shape. */
  windowLoaded(/** @type {Fields} */ fields, /** @type {boolean} */ isSameSubject) {
    if (!isSameSubject || !this.selection.isCurrent) this.selection.reload(fields);
  }

  draw(/** @type {CanvasRenderingContext2D} */ context) {
    super.draw(context);
    this.selection.draw(context);
  }
}

/**
 * Old links have switches for two of the motifs. They call the chosen address `tile`, which is also
 * the field for a brick's size, such as 600X300.
 * @param {Values} linked
 * @returns {Values}
 */
function readLink(linked) {
  const values = { ...withoutWindow(linked) };
  const overlay = ["arcs", "kites"].find((name) => values[name]?.toLowerCase() === "true");
  if (overlay && !values.motif) Object.assign(values, { motif: overlay, [overlay]: "" });
  const { tile = "", ...others } = values;
  const isAddress = /^[\dA-Z]*[A-Z][\dA-Z]*$/.test(tile) && !/\dX\d/.test(tile);
  return isAddress ? { ...others, address: tile } : values;
}
