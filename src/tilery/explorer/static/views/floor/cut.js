// A sheet to cut: tiles that lie together, loose ones that are nested, or a floor's whole order.
// To *nest* tiles is to pack them on sheets. That is a search, and region.js shows a draft before
// it.

import { button, facts, note } from "../../dom.js";
import { section } from "../../form/form.js";
import { seedRow, switchRow, textRow } from "../../form/inputs.js";
import { radioRow } from "../../form/lists.js";
import { Drops } from "../../parts/drops.js";
import { Exporter } from "../../parts/exporter.js";
import { Links } from "../../parts/links.js";
import { blank } from "../../state.js";
import { counted } from "../../text.js";
import { motifRows } from "../tilings/art.js";
import { edgeShapeRow, TILING_FIELDS, tilingRows } from "../tilings/gallery.js";
import { fullReport, tallies } from "./cards.js";
import { FOOT, METRE } from "./lengths.js";
import { regionRows, SIZE_FIELDS, tileSizeRows, unitsRow } from "./region-rows.js";
import { readTileSize, RegionView } from "./region.js";

/** @import { Form } from "../../form/form.js" */
/** @import { Hashes } from "../../server/api.js" */
/** @import { Fields, Pictured } from "../../server/replies.js" */
/** @import { Shell } from "../../shell/shell.js" */
/** @import { Values } from "../../state.js" */

/** The fields that are only for loose tiles. */
const LOOSE_FIELDS = ["count", "grout", "seam"];
/** The fields that a floor's plan has already decided, or has no use for. */
const PLANNED_FIELDS = [
  ...TILING_FIELDS,
  ...SIZE_FIELDS,
  ...LOOSE_FIELDS,
  "seed",
  "profile",
  "frame",
  "clip",
];

/** @extends {RegionView<"cut", "picture">} */
export class Cut extends RegionView {
  starts = { family: "spectre", region: "600x400mm", span: "60mm" };
  imperialStarts = { region: "24x16in", span: "2.5in" };
  /** @type {Links} */
  links = new Links(this, { shownElsewhere: [...SIZE_FIELDS, "plan"], read: readLink });
  /** @type {Drops} */
  drops = new Drops(this, {
    fields: ["region", "family", "plan", "motif", "profile"],
    offered: ["family", "motif", "profile"],
    uses: (dropped) => this.#uses(dropped),
  });
  /** @type {Exporter} */
  exporter = new Exporter(this, {
    purposes: { ".svg": "Laser file", ".dxf": "CNC or laser file", ".pdf": "Page at true size" },
  });

  constructor(/** @type {Shell} */ shell) {
    super(shell, "cut", "picture");
  }

  get #hasPlan() {
    return Boolean(this.values.plan);
  }

  get #isLoose() {
    return this.#hasPlan || this.values.separate?.toLowerCase() === "true";
  }

  layout(/** @type {Form} */ form) {
    const withoutPlan = () => !this.#hasPlan;
    const ifTogether = {
      when: withoutPlan,
      whyDisabled: () => this.#isLoose && "separate tiles are packed loose",
    };
    const hasKnobs = () => withoutPlan() && form.value("profile") === "jigsaw";
    const ifLoose = { half: true, when: () => this.#isLoose };
    const ifLooseWithoutPlan = { half: true, when: () => this.#isLoose && withoutPlan() };
    return [
      section("Sheet", regionRows(form, this), unitsRow(form, this)),
      this.#tileSections(form),
      section(
        "Cutting",
        textRow(form, "kerf", { half: true }),
        textRow(form, "margin", { half: true }),
        radioRow(form, "engrave"),
        textRow(form, "frame", ifTogether),
        switchRow(form, "clip", { label: "Fill to the edge", ...ifTogether }),
        textRow(form, "neck", { label: "Narrowest neck", when: hasKnobs }),
        switchRow(form, "unique", { label: "No two pieces alike", ...ifTogether, when: hasKnobs }),
      ),
      section(
        "Nesting",
        switchRow(form, "separate", { label: "Separate tiles", when: withoutPlan }),
        textRow(form, "count", {
          label: "How many",
          placeholder: "A sheet full",
          ...ifLooseWithoutPlan,
        }),
        textRow(form, "spacing", ifLoose),
        textRow(form, "grout", { label: "For grout of", ...ifLooseWithoutPlan }),
        textRow(form, "seam", { label: "Seam allowance", ...ifLooseWithoutPlan }),
        textRow(form, "effort", { label: "Nesting effort", ...ifLoose }),
        switchRow(form, "grain", { label: "Keep to the grain", when: () => this.#isLoose }),
      ),
    ];
  }

  /** One of these shows at a time: the choice of tiles, or a note of the plan that chose them. */
  #tileSections(/** @type {Form} */ form) {
    const choosing = section(
      "Tiles",
      tilingRows(form),
      tileSizeRows(form, this, () => form.value("pieces") && "the number of pieces sets it"),
      textRow(form, "pieces", {
        label: "Or pieces",
        placeholder: "Such as 100",
        half: true,
        when: () => !this.#hasPlan && !this.#isLoose && form.offers("span"),
      }),
      seedRow(form, {
        half: true,
        whyDisabled: () => !this.#isLoose && this.choices.reply.idle_seed,
      }),
      edgeShapeRow(form),
      motifRows(form, () => !this.#hasPlan),
    );
    const aboutPlan = note();
    const planned = section(
      "Tiles",
      aboutPlan,
      button("Cut other tiles", () => this.set({ plan: "" })),
    );
    form.onUpdate(() => {
      choosing.hidden = this.#hasPlan;
      planned.hidden = !this.#hasPlan;
      aboutPlan.textContent = `The order of ${this.values.plan}: whole tiles, spares and cut pieces.`;
    });
    return [choosing, planned];
  }

  recipe(/** @type {Fields} */ added = {}) {
    const plan = added.plan ?? this.values.plan;
    return super.recipe(plan ? { ...blank(PLANNED_FIELDS), ...added } : added);
  }

  /**
   * A saved plan is cut as an order. If it is also a drawing, its name says which is meant.
   * @param {Hashes} dropped
   * @returns {Values[]}
   */
  #uses(dropped) {
    const asPlan = Object.keys(dropped).map((plan) => ({
      plan,
      files: this.filesWith(plan, dropped[plan]),
    }));
    const namedAsPlan = asPlan.filter(({ plan }) => /^plan\b|\.pdf$/i.test(plan));
    return [...namedAsPlan, ...this.usesAsRegionOrRule(dropped), ...asPlan];
  }

  get draftFields() {
    const nests = this.#isLoose && Number(this.form.value("effort")) !== 0;
    return nests ? { effort: "0" } : null;
  }

  get look() {
    return { paper: "#fbf3e2", thinnest: devicePixelRatio };
  }

  describe(/** @type {Pictured<"cut">} */ { report, lines }) {
    this.caption = this.isDraft ? "Nesting the tiles more tightly…" : lines[0];
    const hasSeveralSheets = report.sheets > 1;
    const title = hasSeveralSheets ? counted(report.sheets, "sheet") : "This sheet";
    this.card.show(this.isDraft ? "Before nesting" : title, [
      tallies(
        [report.whole_tiles, "whole"],
        [report.cut_tiles, "cut"],
        [report.strokes, "strokes"],
      ),
      facts(
        ["Cutting", this.#formatDistance(report.cut_length_mm)],
        ["Travel", this.#formatDistance(report.travel_mm)],
      ),
      hasSeveralSheets && note("Export gives a file for each sheet, in a ZIP archive."),
      fullReport(lines),
    ]);
  }

  #formatDistance(/** @type {number} */ length) {
    return this.imperial ? `${(length / FOOT).toFixed(1)} ft` : `${(length / METRE).toFixed(2)} m`;
  }
}

/**
 * A link that sets anything about loose tiles asks for those.
 * @param {Values} linked
 * @returns {Values}
 */
function readLink(linked) {
  const values = readTileSize(linked);
  return LOOSE_FIELDS.some((name) => linked[name]) ? { separate: "true", ...values } : values;
}
