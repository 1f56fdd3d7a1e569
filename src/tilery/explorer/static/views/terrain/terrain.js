// Painting terrain, and seeing it tiled. The value `terrain` is a *painting*: a symbol, or *ink*,
// for each cell. A terrain's *rank* is its place in the tile set from the ground up, and inks.js
// matches inks to ranks. The server chooses a tile for each cell, and art.js draws their *sprites*.

import { actions, button, facts, note } from "../../dom.js";
import { drawSelection } from "../../drawing/paths.js";
import { foldedSection, section } from "../../form/form.js";
import { seedRow, switchRow } from "../../form/inputs.js";
import { paletteRows, radioRow } from "../../form/lists.js";
import { Card } from "../../parts/card.js";
import { Links } from "../../parts/links.js";
import { Pointer } from "../../parts/pointer.js";
import { counted } from "../../text.js";
import { required } from "../../tools.js";
import { indexArithmetic } from "../wang/arithmetic.js";
import { Brush } from "../wang/brush.js";
import { indexOfCell, isOnMap } from "../wang/grid.js";
import {
  laidOver,
  makePainting,
  painted,
  paintingSizeRow,
  resized,
  sizeOfPainting,
} from "../wang/painting.js";
import { Inks } from "./inks.js";
import { TiledView } from "./tiled.js";

/** @import { Content } from "../../dom.js" */
/** @import { Form } from "../../form/form.js" */
/** @import { Choice } from "../../form/lists.js" */
/** @import { Fields } from "../../server/replies.js" */
/** @import { MapSize, TerrainReport } from "../../server/reports.js" */
/** @import { Shell } from "../../shell/shell.js" */
/** @import { Cell } from "../wang/grid.js" */
/** @import { Art } from "./art.js" */

const MAX_SIDE = 255;
const FIRST_SIZE = { width: 33, height: 23 };
/** The `variation` of the island that the view begins with. */
const FIRST_ISLAND = 0.31;
/** The tool that shows a tile's card. Every other is the rank of a terrain to paint with. */
const INSPECT = "";

/** @extends {TiledView<"wang autotile">} */
export class Terrain extends TiledView {
  starts = { tileset: "corner", colours: "4" };
  /** @type {Links} */
  links = new Links(this, {
    otherValues: ["inks", "ink_names"],
    unlinked: ["set_choices", "uncropped"],
    shownElsewhere: ["terrain"],
    read: (linked) => {
      // A link that does not name its inks is in the symbols of its own set, not of the last one.
      if (!linked.inks) this.tileSet.art = null;
      return linked;
    },
  });
  /** @type {Card} */
  card = new Card(this, { floats: true });
  /** @type {Pointer} */
  pointer = new Pointer({
    cursor: () => (this.#canPaint ? "crosshair" : "pointer"),
    hover: (point) => this.#brush.hover(this.tileSet.art && point),
    click: (point) => {
      if (this.reply) this.#select(this.reply.art.grid.cellAt(point));
    },
    brush: () => (this.#canPaint ? this.#brush : null),
  });
  #inks = new Inks(this);
  /** @type {Brush} */
  #brush = new Brush(this, {
    grid: () => required(this.tileSet.art).terrainGrid,
    size: () => this.#size,
    paint: (cells) => this.#paint(cells),
  });
  #tool = "1";
  /** The cell that the card is about. @type {Cell | null} */
  #selected = null;

  constructor(/** @type {Shell} */ shell) {
    super(shell, "wang autotile", {
      label: "Tidy this level",
      help: "Give the roughly painted terrain of the dropped level its borders.",
      isUsual: false,
    });
  }

  layout(/** @type {Form} */ form) {
    return [
      this.sectionWhen(
        form,
        () => this.#showsPainting,
        "Paint",
        this.#toolRow(form),
        this.#brush.widthRow(form),
        actions(
          button("Clear", () => this.#fill(0)),
          button("Fill", () => this.#fill(this.#rank)),
          button("New island", () => this.#newIsland()),
        ),
      ),
      this.tileSetSection(form),
      section(
        "Map",
        paintingSizeRow(form, "size", {
          maxSide: MAX_SIDE,
          half: true,
          help: "Columns and rows of tiles. What is painted stays.",
          when: () => !this.tileSet.level,
          getSize: () => (this.values.terrain ? grown(this.#size, -this.#extraCells) : null),
          setSize: (size) => this.#resize(grown(size, this.#extraCells)),
        }),
        seedRow(form, { half: true }),
        switchRow(form, "wrap", { label: "Opposite sides match" }),
        switchRow(form, "nearest", {
          label: "Allow seams",
          help: "Where the set lacks a tile, use the nearest, instead of putting terrain between.",
          when: () => !this.isCover,
        }),
        switchRow(form, "inside", {
          label: "Borders inside the paint",
          help: "Blank cells of the level stay blank, so that a platform keeps its size.",
          when: () => !this.isCover,
          whyDisabled: () => !this.tileSet.level && "this is for tidying a dropped level",
        }),
      ),
      foldedSection("Colours", paletteRows(form, { unset: "The art’s own" })),
    ];
  }

  #toolRow(/** @type {Form} */ form) {
    return radioRow(form, "ink", {
      label: "Terrain",
      style: "inks",
      errorsOf: ["terrain"],
      help: "Drag to paint. Pan with Shift, the right button or two fingers.",
      choices: () => [...badgeChoices(this.tileSet.art), [INSPECT, "Inspect"]],
      version: () => this.tileSet.art,
      get: () => (this.#tool === INSPECT ? INSPECT : String(this.#rank)),
      set: (tool) => {
        this.#tool = tool;
        this.shell.redraw();
      },
    });
  }

  // Painting

  get wraps() {
    return this.form.value("wrap") === "true";
  }

  get #showsPainting() {
    return !this.isCover && !this.tileSet.level;
  }

  get #canPaint() {
    const isReady = Boolean(this.tileSet.art && this.values.terrain);
    return this.#tool !== INSPECT && isReady && this.#showsPainting;
  }

  get coverSize() {
    const { width, height } = grown(this.#size, -this.#extraCells);
    return `${width}x${height}`;
  }

  /** The rank of the terrain to paint with. While inspecting, that is the ground's. */
  get #rank() {
    return Math.min(Number(this.#tool), this.tileSet.terrains.length - 1);
  }

  /** The painting's size. */
  get #size() {
    return this.values.terrain ? sizeOfPainting(this.values.terrain) : FIRST_SIZE;
  }

  /** How much larger the painting is than the map, each way. A corner set's is of the corners. */
  get #extraCells() {
    return this.tileSet.art?.set.corners && !this.wraps ? 1 : 0;
  }

  #fill(/** @type {number} */ rank) {
    const ink = this.#inks.all[rank];
    this.set({ terrain: makePainting(this.#size, () => ink), uncropped: "" });
  }

  #newIsland() {
    const { all } = this.#inks;
    const { terrains } = this.tileSet;
    const inks = terrains.length ? all.slice(0, terrains.length) : all;
    this.set({ terrain: island(inks, this.#size, Math.random()), uncropped: "" });
  }

  /** What a smaller map cuts off waits in the value `uncropped`, until the map grows again. */
  #resize(/** @type {MapSize} */ size) {
    const [ground] = this.#inks.all;
    const { terrain = "", uncropped = "" } = this.values;
    const whole = laidOver(terrain, uncropped, ground);
    this.set({ terrain: resized(whole, size, ground), uncropped: whole });
  }

  #paint(/** @type {Cell[]} */ cells) {
    const cause = this.#inks.whyUnfit(this.tileSet.terrains[this.#rank]);
    if (cause) {
      this.form.messages.showError("ink", `${cause}; fill the map with it first, or allow seams`);
      return;
    }
    const ink = this.#inks.all[this.#rank];
    this.set({ terrain: painted(this.values.terrain, cells, ink, this.#inks.borders) });
  }

  // Loading

  recipe(/** @type {Fields} */ added = {}) {
    const { level } = this.tileSet;
    if (level) return super.recipe({ terrain: level, ...added });
    const legend = this.tileSet.terrains.flatMap((terrain) => terrain.legend ?? []).join(";");
    return super.recipe({ terrain: this.#inks.showablePainting, legend, ...added });
  }

  async load() {
    await this.tileSet.load();
    if (this.#showsPainting || !this.values.terrain) this.#adoptSymbols();
    const { report } = await this.loadMap("terrain");
    if (this.#showsPainting) this.caption = captionOf(report, this.#inks.standIns);
    if (this.#selected) this.#select(this.#selected);
  }

  /** Write the painting in the set's symbols, unless that would lose some of its terrains. */
  #adoptSymbols() {
    const inks = this.#inks;
    const symbols = inks.symbolsOfSet;
    const wouldLose = this.values.terrain && this.values.inks && symbols.length < inks.all.length;
    if (wouldLose) return;
    this.state.amend({
      terrain: inks.translated(this.values.terrain) || island(symbols, this.#size, FIRST_ISLAND),
      uncropped: inks.translated(this.values.uncropped),
      inks: symbols.join(""),
      ink_names: inks.namesOfSet.join(),
    });
  }

  // Inspecting

  #select(/** @type {Cell | null} */ cell) {
    const { report, cells, art } = required(this.reply);
    const sprite = cell && isOnMap(cell, report) ? cells[indexOfCell(cell, report)] : -1;
    if (cell && sprite >= 0) {
      this.#selected = cell;
      this.loader.attempt(() => this.#showCard(art, sprite, cell));
    } else {
      this.#selected = null;
      this.card.close();
    }
  }

  /**
   * @param {Art} art
   * @param {number} sprite
   * @param {Cell} cell
   */
  async #showCard(art, sprite, cell) {
    const { indices, ids, scheme, digits } = art.set;
    const index = indices?.[sprite];
    /** @type {Content} */
    let explanation = note("This set has too many terrains for an index.");
    if (index) {
      const { report } = await this.requests.askAbout("wang tile", "sketch", { index, ...scheme });
      explanation = indexArithmetic(report, art.thumbnail(sprite), digits);
    }
    if (this.#selected !== cell) return;
    const title = `Tile ${index ?? ids[sprite]}, at ${cell.join(", ")}`;
    const body = [explanation, facts(["Id in the set", ids[sprite]])];
    this.card.show(title, body, () => this.#select(null));
  }

  draw(/** @type {CanvasRenderingContext2D} */ context) {
    if (!this.reply) return;
    super.draw(context);
    if (this.#selected) {
      const { grid } = this.reply.art;
      drawSelection(context, this.viewport.camera, grid.pointOf(this.#selected), grid.outline);
    }
    if (this.#canPaint) this.#brush.draw(context);
  }
}

/** @returns {Choice<Content>[]} */
function badgeChoices(/** @type {Art | null} */ art) {
  if (!art) return [];
  return art.set.brushes.map((terrain, rank) => [String(rank), art.badge(terrain)]);
}

function grown(/** @type {MapSize} */ { width, height }, /** @type {number} */ cells) {
  return { width: width + cells, height: height + cells };
}

function captionOf(/** @type {TerrainReport} */ report, /** @type {number} */ standIns) {
  const { width, height, counts, substituted, mended, mended_of } = report;
  const parts = [`${width} × ${height}, ${counted(Object.keys(counts).length, "different tile")}`];
  if (standIns) parts.push(`${counted(standIns, "painted cell")} that this set cannot show there`);
  if (substituted) parts.push(`${counted(substituted, "substitute")} for missing tiles`);
  if (mended) {
    const singular = mended_of.slice(0, -1);
    parts.push(`${counted(mended, singular)} changed so that tiles match`);
  }
  return parts.join(" · ");
}

/**
 * Paint something to start from: a lumpy hill, with a terrain for each band of its altitude.
 * @param {string[]} symbols From the ground up. The first four are used.
 * @param {MapSize} size
 * @param {number} variation From 0 to 1, which moves the lumps.
 */
function island(symbols, size, variation) {
  const highestBand = Math.min(symbols.length, 4) - 1;
  const phase = variation * 100;
  return makePainting(size, (column, row) => {
    // Each of these runs from −1 to 1 across the map.
    const x = (2 * column) / (size.width - 1) - 1;
    const y = (2 * row) / (size.height - 1) - 1;
    // A cone that meets the sea at 0.72 from the middle, roughened by two waves. All is by eye.
    const ridges = Math.sin(5 * x + phase + 2 * Math.sin(4 * y + 2 * phase));
    const valleys = Math.sin(7 * y + 3 * phase + 2 * Math.cos(6 * x));
    const altitude = 0.72 - Math.hypot(x, y) + 0.12 * (ridges + valleys);
    const band = Math.ceil((altitude / 0.75) * highestBand);
    return symbols[Math.max(0, Math.min(band, highestBand))];
  });
}
