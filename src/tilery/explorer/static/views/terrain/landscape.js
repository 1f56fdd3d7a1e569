// Continents, islands, rivers and roads, in any tile set; or more of a dropped level, whose new size
// is the value `grown`.

import { foldedSection, section } from "../../form/form.js";
import { seedRow, sliderRow, switchRow, textRow } from "../../form/inputs.js";
import { paletteRows } from "../../form/lists.js";
import { Links } from "../../parts/links.js";
import { Pointer } from "../../parts/pointer.js";
import { counted } from "../../text.js";
import { Land } from "./land.js";
import { Road } from "./road.js";
import { TiledView } from "./tiled.js";

/** @import { Form } from "../../form/form.js" */
/** @import { Fields } from "../../server/replies.js" */
/** @import { Shell } from "../../shell/shell.js" */
/** @import { Values } from "../../state.js" */

/** How much wider a level is made at first. */
const USUAL_GROWTH = 1.5;
const MAX_CELLS = 256 * 256;

/** @extends {TiledView<"wang landscape">} */
export class Landscape extends TiledView {
  /** @type {Values} */
  starts = { tileset: "corner", colours: "4", size: "72x52", island: "Sea" };
  /** @type {Links} */
  links = new Links(this, { unlinked: ["set_choices"] });
  pointer = new Pointer({
    cursor: () => (this.#road.terrain ? "crosshair" : "grab"),
    click: (point) => this.#road.toggleStop(point),
  });
  land = new Land(this);
  #road = new Road(this);

  constructor(/** @type {Shell} */ shell) {
    super(shell, "wang landscape", {
      label: "Continue this level",
      help: "Carry its terrain on across its blank cells, and to a larger size.",
      isUsual: true,
    });
  }

  layout(/** @type {Form} */ form) {
    const hasTerrains = () => !this.isCover;
    const { land } = this;
    const whyPartial = () => this.#whyPartial;
    return [
      this.sectionWhen(
        form,
        hasTerrains,
        "Land",
        land.shareRows(form),
        sliderRow(form, "scale", {
          min: 2,
          max: 64,
          step: 1,
          get: () => this.#scale,
          describe: () => counted(this.#scale, "cell"),
        }),
        land.terrainRow(form, "island", {
          label: "All round it",
          unset: "None",
          offered: () => land.present,
          when: () => !this.tileSet.level,
          whyDisabled: whyPartial,
        }),
      ),
      section("Map", this.#mapRows(form)),
      this.sectionWhen(form, hasTerrains, "Rivers", this.#riverRows(form)),
      this.sectionWhen(form, hasTerrains, "Roads", this.#road.rows(form, whyPartial)),
      this.tileSetSection(form),
      foldedSection("Colours", paletteRows(form, { unset: "The art’s own" })),
    ];
  }

  #mapRows(/** @type {Form} */ form) {
    const isNew = () => !this.tileSet.level;
    return [
      textRow(form, "size", { half: true, help: "Columns and rows.", when: isNew }),
      textRow(form, "grown", {
        label: "New size",
        help: "Columns and rows. The level grows to the right and down.",
        half: true,
        errorsOf: ["size"],
        when: () => !isNew(),
        get: () => this.#grownSize,
      }),
      seedRow(form, { half: true }),
      textRow(form, "origin", {
        label: "Chunk of an endless map",
        placeholder: "Its first column and row, as 64,-32",
        when: () => isNew() && !this.isCover,
      }),
      switchRow(form, "wrap", {
        label: "Opposite sides match",
        when: isNew,
        whyDisabled: () => this.#whyPartial,
      }),
    ];
  }

  #riverRows(/** @type {Form} */ form) {
    const { land } = this;
    const when = () => this.#terrainOf("river");
    return [
      land.terrainRow(form, "river", {
        label: "Rivers of",
        unset: "No rivers",
        offered: () => land.present,
        whyDisabled: () => this.#whyPartial,
      }),
      sliderRow(form, "rivers", { label: "How many", min: 1, max: 12, step: 1, when }),
      land.terrainRow(form, "bridge", {
        label: "Roads cross on",
        unset: "Fords",
        offered: () => land.terrains,
        when: () => when() && this.#road.fields.road,
      }),
    ];
  }

  /** Say why nothing that needs the whole map can apply, if so. */
  get #whyPartial() {
    return this.form.value("origin") && "a chunk of an endless map cannot have this";
  }

  /** A level has its own scale, until another is chosen. */
  get #scale() {
    const measured = this.tileSet.level && !this.values.scale && this.reply?.report.scale;
    return Math.round(measured || Number(this.form.value("scale")));
  }

  get #grownSize() {
    const level = this.tileSet.art?.set.level;
    if (this.values.grown || !level) return this.values.grown ?? "";
    const width = Math.min(level.width * USUAL_GROWTH, MAX_CELLS / level.height);
    return `${Math.floor(width)}x${level.height}`;
  }

  /** The terrain that a value names, if that applies. */
  #terrainOf(/** @type {string} */ name) {
    return this.form.applies(name) ? this.land.find(this.values[name]) : undefined;
  }

  recipe(/** @type {Fields} */ added = {}) {
    const { level } = this.tileSet;
    return super.recipe({
      shares: this.land.sharesField,
      island: this.#terrainOf("island")?.word,
      river: this.#terrainOf("river")?.word,
      bridge: this.#terrainOf("bridge")?.word,
      ...(level && { pins: level, size: this.#grownSize }),
      ...this.#road.fields,
      ...added,
    });
  }

  async load() {
    await this.tileSet.load();
    const { report, art } = await this.loadMap("landscape");
    const shares = Object.entries(report.shares ?? {}).map(([word, percent]) => {
      const name = this.land.find(word, art.set.brushes)?.name ?? word;
      return `${name} ${Math.round(percent) || "<1"}%`;
    });
    if (shares.length) this.caption += ` · ${shares.join(", ")}`;
  }

  draw(/** @type {CanvasRenderingContext2D} */ context) {
    super.draw(context);
    this.#road.draw(context);
  }
}
