// A floor to lay. Three tools work on its picture: one shapes the room, one picks rooms from a
// *house*, which is an architect's plan, and one slides and turns the pattern. Unless that is laid
// by hand, the server searches for its best place, and region.js shows a *draft* meanwhile.

import { button, note } from "../../dom.js";
import { circle } from "../../drawing/paths.js";
import { Drops } from "../../parts/drops.js";
import { Exporter } from "../../parts/exporter.js";
import { Links } from "../../parts/links.js";
import { Pointer } from "../../parts/pointer.js";
import { asRefusal, Refusal, upload } from "../../server/api.js";
import { alike, blank } from "../../state.js";
import { wholeNumber } from "../../text.js";
import { pick, required } from "../../tools.js";
import { fullReport, planDetails } from "./cards.js";
import { drawLine } from "./marks.js";
import { isMixed } from "./mix.js";
import { Pattern, SEARCH_FIELDS } from "./pattern.js";
import { planSections } from "./plan-rows.js";
import { READING_FIELDS, SIZE_FIELDS } from "./region-rows.js";
import { isDrawing, readTileSize, RegionView } from "./region.js";
import { Rooms } from "./rooms.js";
import { Tracer, TRACING_VALUES } from "./tracing/tracer.js";
import { Underlay } from "./tracing/underlay.js";
import { uprightsIn } from "./uprights.js";
import { Walls } from "./walls.js";

/** @import { Box, Point } from "../../drawing/camera.js" */
/** @import { Form } from "../../form/form.js" */
/** @import { Drag } from "../../parts/pointer.js" */
/** @import { Hashes } from "../../server/api.js" */
/** @import { Fields, Replies } from "../../server/replies.js" */
/** @import { Shell } from "../../shell/shell.js" */
/** @import { Values } from "../../state.js" */

/**
 * What the pointer works, and what that draws over the floor.
 * @typedef {object} Tool
 * @property {string} cursor
 * @property {(context: CanvasRenderingContext2D) => void} draw
 * @property {(point: Point | null) => void} [hover]
 * @property {(point: Point, secondary: boolean) => void} [click]
 * @property {(point: Point) => Drag | null} [grab]
 */

/** The fields that a mix of colours overrules. */
const COLOURING_FIELDS = ["colouring", "colours", "level"];
/** What an order is first nested on, where the user has not chosen otherwise. */
const FIRST_SHEET = { region: "1200x600mm", spacing: "3mm", engrave: "numbers", effort: "0.1" };
/** The files that can only be traced over. */
const ONLY_TRACED = /\.(pdf|png|jpe?g|webp|gif|bmp|tiff?)$/i;
/** The margin to drag the walls into, as a part of the floor's longer side. */
const MARGIN_SHARE = 0.04;

/** A link that gives walls and no region has no floor, as the command has none. */
function readLink(/** @type {Values} */ linked) {
  return readTileSize(linked.wall ? { region: "", ...linked } : linked);
}

/** @extends {RegionView<"plan", "floor">} */
export class Plan extends RegionView {
  starts = { family: "spectre", region: "3.2x2.4m", span: "300mm" };
  imperialStarts = { region: "126x96in", span: "12in" };
  /** @type {Links} */
  links = new Links(this, {
    otherValues: ["room_places", "drawing", ...TRACING_VALUES],
    shownElsewhere: [...SIZE_FIELDS, "templates"],
    read: readLink,
  });
  /** @type {Drops} */
  drops = new Drops(this, {
    fields: ["region", "family", "room", "drawing", "motif", "profile", "texture"],
    offered: ["family", "motif", "profile", "texture"],
    uses: (dropped) => this.#uses(dropped),
    check: (use) =>
      use.drawing
        ? this.requests.askAbout(this.kind, "underlay", { region: use.drawing }, use)
        : this.drops.checkRecipe(use),
  });
  /** @type {Exporter} */
  exporter = new Exporter(this, {
    format: ".pdf",
    paged: [".pdf"],
    purposes: {
      ".pdf": "Plan to lay from",
      ".csv": "Order",
      ".json": "Every tile and cut",
      ".geojson": null,
      ".npz": null,
    },
  });
  pointer = new Pointer({
    cursor: () => this.tool.cursor,
    hover: (point) => {
      this.tool.hover?.(point);
      this.shell.redraw();
    },
    click: (point, secondary) => this.tool.click?.(point, secondary),
    grab: (point) => this.#grab(point),
  });

  /** What a drag does: "walls", "slide" or "turn". That is no part of the work. */
  mode = "walls";
  walls = new Walls(this);
  /** @type {Rooms} */
  rooms = new Rooms(this);
  /** @type {Underlay} */
  underlay = new Underlay(this);
  /** @type {Tracer} */
  tracer = new Tracer(this);
  /** @type {Pattern} */
  pattern = new Pattern(this);
  #nestButton = button("Nest this order on sheets", () =>
    this.loader.attempt(() => this.#nestOrder()),
  );

  constructor(/** @type {Shell} */ shell) {
    super(shell, "plan", "floor");
  }

  layout(/** @type {Form} */ form) {
    const label = "Also full-size templates of every cut";
    this.exporter.switches.push({ field: "templates", format: ".pdf", label });
    this.exporter.buttons.push(this.#nestButton);
    return planSections(form, this);
  }

  /**
   * A drawing that is no outline may be a plan of walls. Failing that, it is one to trace.
   * @param {Hashes} dropped
   * @returns {Values[]}
   */
  #uses(dropped) {
    const untraced = blank(["drawing", "drawing_page", ...TRACING_VALUES]);
    const toTrace = Object.entries(dropped).map(([drawing, hash]) => ({
      ...untraced,
      drawing,
      files: this.filesWith(drawing, hash),
    }));
    const pictures = toTrace.filter(({ drawing }) => ONLY_TRACED.test(drawing));
    const uses = this.usesAsRegionOrRule(dropped).map((use) =>
      use.region ? { ...use, ...untraced } : use,
    );
    const drawings = uses.filter((use) => isDrawing(use.region));
    const houses = drawings.map((use) => ({ ...use, rooms: "true" }));
    return [
      ...pictures,
      ...uses,
      ...houses,
      ...toTrace.filter(({ drawing }) => isDrawing(drawing)),
    ];
  }

  set(/** @type {Values} */ changes) {
    return super.set(this.rooms.withPlaces(changes));
  }

  // Loading

  recipe(/** @type {Fields} */ added = {}) {
    const overruled = [];
    if (this.values.slide) overruled.push(...SEARCH_FIELDS);
    if (isMixed(this.values)) overruled.push(...COLOURING_FIELDS);
    const wall = this.values.wall && uprightsIn(this.values);
    return super.recipe({ ...blank(overruled), ...this.rooms.fields, wall, ...added });
  }

  get draftFields() {
    const searches = !this.values.slide && Number(this.form.value("effort")) !== 0;
    return searches ? { effort: "0", no_slivers: "" } : null;
  }

  async load() {
    if (this.values.drawing) await this.underlay.load();
    this.tracer.check();
    try {
      await this.rooms.load();
      await super.load();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const isAboutTheFile = ["region", ...READING_FIELDS].includes(error.field ?? "");
      // A large drawing takes seconds to show, and the question about it need not wait.
      this.form.messages.refuse({ name: error.field, message: error.message });
      // If it cannot even be shown, the first refusal says more.
      await this.underlay.load(this.hasDrawing && isAboutTheFile).catch(asRefusal);
      throw error;
    }
    await this.underlay.load();
  }

  /** A drawing is the question when the floor is refused, so it does not fade as the floor would. */
  get fadesWhenRefused() {
    return !this.underlay.shown;
  }

  async show(/** @type {Replies["floor"]} */ reply) {
    const before = this.reply?.report.by_surface.length ?? Infinity;
    this.pattern.remember(reply);
    await super.show(reply);
    // A new wall may stand out of sight.
    if (this.values.wall && reply.report.by_surface.length > before) this.resetCamera();
  }

  describe(/** @type {Replies["floor"]} */ { report, lines }) {
    const isSearching = this.isDraft && !this.dragging;
    // The report gives a line to each of several surfaces, and then one to their total.
    const count = report.by_surface.length;
    const extent = count > 1 ? `${count} surfaces. ${lines[count]}` : lines[0];
    this.caption = isSearching ? "Searching for the placement with the fewest cuts…" : extent;
    const remarks = [...report.advice, ...report.notes];
    const title = this.isDraft
      ? "Before the search"
      : `${wholeNumber(report.tiles_to_order)} tiles to order`;
    this.card.show(title, [
      planDetails(report),
      remarks.map((remark) => note(this.form.withLabels(remark))),
      this.#nestButton,
      fullReport(lines),
    ]);
  }

  /** Take the plan to the cut sheet, as if it had been exported and then dropped there. */
  async #nestOrder() {
    const { name, data } = await this.exporter.fetchFile(".svg");
    const files = JSON.stringify(await upload([new File([data], name)]));
    const { units } = required(this.reply).report;
    this.shell.handOver("cut", ({ values, starts }) => {
      const untouched = Object.keys(FIRST_SHEET).filter((field) => alike(values, starts, [field]));
      return { ...pick(FIRST_SHEET, values.plan ? [] : untouched), plan: name, files, units };
    });
  }

  // The camera

  /** @returns {Box | null} */
  get bounds() {
    // Walls to tile stand beside the floor, wherever that is on a drawing.
    const { wall, traced, room } = this.values;
    const isPlaced = wall && (traced || room) && !this.tracer.task;
    const drawing = isPlaced ? null : (this.underlay.box ?? this.rooms.house?.box);
    const box = drawing ?? super.bounds;
    if (!box) return null;
    const [x0, y0, x1, y1] = box;
    const margin = MARGIN_SHARE * Math.max(x1 - x0, y1 - y0);
    return [x0 - margin, y0 - margin, x1 + margin, y1 + margin];
  }

  /** The picture stays where it is under the user's hand, for as long as it is well in sight. */
  boundsChanged(/** @type {boolean} */ isFirst) {
    const staysPut =
      this.dragging ||
      this.underlay.shown ||
      this.rooms.house ||
      (this.walls.isHandmade && this.#isWellInSight);
    if (isFirst || !staysPut) super.boundsChanged(isFirst);
  }

  /** Whether the whole floor is on screen, and spans over a third of it one way or the other. */
  get #isWellInSight() {
    const [left, bottom, right, top] = this.viewport.camera.box();
    const [x0, y0, x1, y1] = required(this.reply).scene.box;
    const isOnScreen = x0 > left && y0 > bottom && x1 < right && y1 < top;
    const isLarge = x1 - x0 > (right - left) / 3 || y1 - y0 > (top - bottom) / 3;
    return isOnScreen && isLarge;
  }

  // The pointer and the picture

  /** @returns {Tool} */
  get tool() {
    if (this.tracer.task) return this.tracer;
    if (this.mode !== "walls") return this.pattern;
    return this.rooms.house ? this.rooms : this.walls;
  }

  /**
   * Begin the tool's drag. The search and the fitting of the camera wait until it ends.
   * @param {Point} point
   * @returns {Drag | null}
   */
  #grab(point) {
    const drag = this.tool.grab?.(point);
    if (!drag) return null;
    // Every change makes a new object of values, so this one tells whether the drag made any.
    const valuesBefore = this.values;
    this.dragging = true;
    const end = () => {
      this.dragging = false;
      drag.end?.();
      if (this.values === valuesBefore) return;
      if (this.reply) this.boundsChanged(false);
      this.viewport.moved();
      this.loader.refresh();
    };
    return { ...drag, end };
  }

  get look() {
    return { paper: "#0000" };
  }

  draw(/** @type {CanvasRenderingContext2D} */ context) {
    const { underlay, tracer, values } = this;
    // Until the room is traced, the floor has nothing to do with the drawing, and would hide it.
    if (underlay.shown && (tracer.task || !values.traced)) {
      underlay.draw(context);
      if (tracer.task) tracer.draw(context);
      return;
    }
    if (this.pattern.isLagging) {
      this.pattern.drawPreview(context);
    } else {
      super.draw(context);
      this.#ringSlivers(context);
    }
    underlay.draw(context);
    this.rooms.drawHouse(context);
    this.tool.draw(context);
  }

  /** A ring is half as wide as a tile, within limits that keep it plain to see. */
  #ringSlivers(/** @type {CanvasRenderingContext2D} */ context) {
    if (!this.reply) return;
    const { size, sliver_places: places } = this.reply.report;
    const { camera } = this.viewport;
    const tilePixels = size.pitch.span_mm * camera.scale;
    const radius = Math.min(Math.max(tilePixels / 4, 3), 9);
    for (const place of places) {
      const ring = circle(camera.toScreen(place), radius);
      drawLine(context, ring, { colour: "#d0206a", width: 1 + radius / 6 });
    }
  }
}
