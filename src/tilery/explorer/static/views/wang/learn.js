// Learning: a small example, which can be painted on, beside the map that grows from it.
// Every *window*, or small square, of the map is one that the example has. The example's *ground*
// is its lowest rows, which stay at the bottom of the map. The value `sample` names the example.
//
// Painting on an example makes it the user's own (`isOwn`), which example-editor.js keeps in these
// values: `painting`, its rows as text; `inks`, its colours; `usual_ground`, the ground of the
// example that it was painted over, which `example.ground` then repeats; and `earlier`, the user's
// former paintings. Any example of few enough colours has its rows as `example.painting`, and only
// those can be painted on. For the user's own, the recipe's `sample` is those rows.
//
// A dropped Tiled level is shown in its own art. In place of a new map, another level may then be
// decorated like it, by `wang decorate`: see example-files.js.

import { pageFont, themeColour } from "../../dom.js";
import { bitmapOf } from "../../drawing/bitmaps.js";
import { union } from "../../drawing/geometry.js";
import { drawCurve } from "../../drawing/paths.js";
import { section } from "../../form/form.js";
import { filesRow, seedRow, sliderRow, switchRow, textRow } from "../../form/inputs.js";
import { menuRow, plainChoices } from "../../form/lists.js";
import { Drops } from "../../parts/drops.js";
import { Exporter } from "../../parts/exporter.js";
import { Links } from "../../parts/links.js";
import { Pointer } from "../../parts/pointer.js";
import { capitalised, counted, findingsOf, wholeNumber } from "../../text.js";
import { changeDetector, pick, required, withoutBlanks } from "../../tools.js";
import { View } from "../../view.js";
import { Brush } from "./brush.js";
import { ExampleEditor } from "./example-editor.js";
import { ExampleFiles } from "./example-files.js";
import { drawBitmap, Grid } from "./grid.js";

/** @import { Box } from "../../drawing/camera.js" */
/** @import { Form } from "../../form/form.js" */
/** @import { Choice } from "../../form/lists.js" */
/** @import { Fields, Replies } from "../../server/replies.js" */
/** @import { MapSize } from "../../server/reports.js" */
/** @import { Shell } from "../../shell/shell.js" */

const SYMMETRIES = { 1: "As drawn", 2: "Mirrored", 4: "Both mirrors", 8: "Every way" };
/** How long a search may go on for once the values have changed, so that a stroke sees some maps. */
const OUTDATED_SEARCH_MILLISECONDS = 2000;
/** The example's longer side, and the gap beside it, as parts of the map's longer side. */
const EXAMPLE_SHARE = 0.56;
const GAP_SHARE = 0.07;
const MAP_GRID = new Grid({ across: [1, 0], down: [0, -1] });
/** What the picture is laid out for, until there is a map. */
const FIRST_MAP_SIZE = { width: 80, height: 80 };
/** The fields that decorating shares with learning. */
const OF_DECORATING = ["tilery", "density", "seed", "pixels", "background"];

/** @extends {View<"wang learn", Replies["learned"] & {bitmap: ImageBitmap}>} */
export class Learn extends View {
  starts = { sample: "islands", size: "80x80" };
  /** @type {Links} */
  links = new Links(this, {
    otherValues: ["painting", "inks", "usual_ground"],
    unlinked: ["earlier", "uncropped"],
  });
  /** @type {Drops} */
  drops = new Drops(this, {
    fields: ["level", "sample"],
    offered: ["sample"],
    nested: true,
    uses: (dropped, leftOver) => this.#files.uses(dropped, leftOver),
    check: (use) => this.requests.askAbout(this.kind, "example", { sample: use.sample }, use),
  });
  /** @type {Exporter} */
  exporter = new Exporter(this, {
    format: ".png",
    purposes: {
      ".png": "Picture",
      ".tmx": "Tiled map",
      ".tscn": "Godot scene",
      ".csv": "Grid of numbers",
      ".txt": "Grid as text",
    },
    extent: () => {
      const { width, height } = required(this.reply).report;
      return `All ${width} × ${height} cells, without the example`;
    },
  });
  /** @type {Pointer} */
  pointer = new Pointer({
    cursor: () =>
      this.pointer.brush() && this.#brush.hoveredCells.length ? "crosshair" : "default",
    hover: (point) => this.#brush.hover(this.#editor.example ? point : null),
    brush: () => (this.#editor.canPaint ? this.#brush : null),
  });
  /** @type {ExampleEditor} */
  #editor = new ExampleEditor(this);
  /** @type {ExampleFiles} */
  #files = new ExampleFiles(this, this.#editor);
  /** @type {Brush} */
  #brush = new Brush(this, {
    grid: () => this.#exampleGrid,
    size: () => this.#exampleSize,
    paint: (cells) => this.#editor.paint(cells),
  });
  #search = new AbortController();
  #sizesHaveChanged = changeDetector();

  constructor(/** @type {Shell} */ shell) {
    super(shell, "wang learn");
  }

  layout(/** @type {Form} */ form) {
    const when = () => !this.#files.decorated;
    const lesson = section("Lesson", this.#lessonRows(form));
    form.onUpdate(() => {
      lesson.hidden = !when();
    });
    return [
      section(
        "Example",
        menuRow(form, "sample", {
          label: "Learn from",
          choices: () => this.#sampleChoices(form),
          errorsOf: ["palette", "like"],
          set: (sample) => this.#editor.choose(sample),
        }),
        filesRow(form, "Or your own", "Drop a small picture, or a Tiled level with its art"),
        this.#editor.paintRows(form),
        this.#brush.widthRow(form, { when: () => this.#editor.example?.painting }),
      ),
      lesson,
      section(
        "Map",
        this.#files.decoratedRow(form),
        sliderRow(form, "density", {
          min: 0,
          max: 3,
          step: 0.25,
          get: () => Number(form.value("density")),
          describe: () => `${Number(form.value("density"))} ×`,
          when: () => this.#files.decorated || (this.#level?.has_terrains && !this.#learnsAll),
        }),
        textRow(form, "size", {
          half: true,
          help: "Columns and rows.",
          placeholder: "32x24",
          when,
        }),
        seedRow(form, { half: true }),
        switchRow(form, "wrap", { label: "Opposite sides match", when }),
        this.#editor.colourRow(form, "border", "All round it"),
        this.#editor.colourRow(form, "connected", "All in one piece"),
      ),
    ];
  }

  /** What is known of the example, if it is a level. */
  get #level() {
    return this.#editor.example?.level;
  }

  get #learnsAll() {
    return this.values.all_layers === "true";
  }

  #sampleChoices(/** @type {Form} */ form) {
    /** @type {Choice[]} */
    const choices = form.fields.sample.choices.map((name) => [name, capitalised(name)]);
    choices.push(...plainChoices(this.drops.choicesFor("sample")));
    return [...choices, ...this.#editor.paintingChoices];
  }

  #lessonRows(/** @type {Form} */ form) {
    const groundRows = () => this.values.ground || String(this.#editor.example?.ground ?? "");
    const hasGround = () => Number(groundRows()) > 0;
    const usualSymmetry = () => {
      if (this.#level) return "1";
      return hasGround() ? "2" : "8";
    };
    const usualWrap = () => (this.#level ? "no" : "yes");
    return [
      sliderRow(form, "window", {
        min: 2,
        max: 6,
        step: 1,
        help: "The side of the squares that are copied. A larger one keeps more of the example.",
        advice: "use a smaller `window`, let the example repeat, or ask less of the map",
        get: () => this.values.window || (this.#level ? "2" : "3"),
      }),
      menuRow(form, "symmetry", {
        names: SYMMETRIES,
        help: "How the example’s windows may be flipped.",
        // As in the library, ground allows only the mirror that keeps it at the bottom.
        get: () => this.values.symmetry || usualSymmetry(),
        whyChoiceDisabled: (choice) =>
          hasGround() && Number(choice) > 2 && "that would turn the ground over",
        half: true,
      }),
      textRow(form, "ground", { label: "Rows of ground", half: true, get: groundRows }),
      switchRow(form, "wrap_example", {
        label: "The example repeats",
        help: "Whether windows run over its sides, onto the opposite ones.",
        get: () => (this.values.wrap_example || usualWrap()) === "yes",
        set: (on) => {
          const answer = on === "true" ? "yes" : "no";
          return this.set({ wrap_example: answer === usualWrap() ? "" : answer });
        },
      }),
      switchRow(form, "all_layers", { label: "All layers together", when: () => this.#level }),
    ];
  }

  recipe(/** @type {Fields} */ added = {}) {
    const level = this.#files.decorated;
    if (level) {
      const shared = withoutBlanks(pick(super.recipe(added), OF_DECORATING));
      return { ...shared, kind: "wang decorate", level, like: this.values.sample };
    }
    const { example, isOwn } = this.#editor;
    const { border, connected, ground, usual_ground } = this.values;
    // The values have colours, where the recipe has the example's names for them.
    const nameOf = (/** @type {string} */ colour) => example?.names[example.rankOf(colour)];
    const ownPainting = isOwn
      ? { sample: example?.painting, palette: example?.palette, ground: ground || usual_ground }
      : {};
    return super.recipe({
      ...ownPainting,
      border: nameOf(border),
      connected: nameOf(connected),
      ...added,
    });
  }

  /** Only the map does: see `draw`. */
  get fadesWhenRefused() {
    return false;
  }

  /** The example follows the brush at once, and the map as soon as it can. */
  changed() {
    const outdatedSearch = this.#search;
    setTimeout(() => outdatedSearch.abort(), OUTDATED_SEARCH_MILLISECONDS);
    this.shell.redraw();
    return super.changed();
  }

  async load() {
    const isFirst = !this.reply;
    await this.#editor.load();
    if (!this.#files.decorated) this.#files.keepOnly(required(this.#editor.example).files);
    const asked = this.values;
    this.#arrange(isFirst);
    this.#search = new AbortController();
    const reply = await this.requests.ask("learned", { signal: this.#search.signal });
    this.reply = { ...reply, bitmap: bitmapOf(reply.picture.pixels, reply.picture.width) };
    if (asked === this.values) this.#files.keepOnly(reply.files);
    this.#arrange(isFirst);
    this.caption = this.form.withLabels(captionOf(reply));
    if (reply.formats.includes(this.exporter.format)) return;
    this.exporter.format = ".png";
    await this.exporter.updateInstructions();
  }

  /** Show a new example or map, and fit the camera if its size has changed. */
  #arrange(/** @type {boolean} */ isFirst) {
    const sizes = JSON.stringify([this.#exampleSize, this.#mapSize]);
    if (this.#sizesHaveChanged(sizes)) this.viewport.refit(isFirst);
    this.form.update();
    this.shell.redraw();
  }

  get #exampleSize() {
    const { size, bitmap } = required(this.#editor.example);
    return shapedLike(bitmap, size);
  }

  get #mapSize() {
    return this.reply ? shapedLike(this.reply.bitmap, this.reply.report) : FIRST_MAP_SIZE;
  }

  /** The example's cells. They lie left of the map's, or on an upright screen, above them. */
  get #exampleGrid() {
    const example = this.#exampleSize;
    const map = this.#mapSize;
    // These lengths are in cells of the map, from its top left.
    const longerSide = Math.max(map.width, map.height);
    const fitting = longerSide / Math.max(example.width, example.height);
    // A level's art is best compared at the map's own scale.
    const cellSide = this.#level ? Math.min(1, fitting) : EXAMPLE_SHARE * fitting;
    const gap = GAP_SHARE * longerSide;
    const width = example.width * cellSide;
    const height = example.height * cellSide;

    const { camera } = this.viewport;
    const isUpright = camera.width < camera.height;
    const left = isUpright ? (map.width - width) / 2 : -gap - width;
    const top = isUpright ? -gap - height : (map.height - height) / 2;
    // Whole numbers are the middles of the map's cells, so its own top left is at (−½, −½).
    const toMiddle = (cellSide - 1) / 2;
    const first = MAP_GRID.pointOf([left + toMiddle, top + toMiddle]);
    return new Grid({ across: [cellSide, 0], down: [0, -cellSide], first });
  }

  /** @returns {Box | null} */
  get bounds() {
    if (!this.#editor.example) return null;
    return union(this.#exampleGrid.bounds(this.#exampleSize), MAP_GRID.bounds(this.#mapSize));
  }

  draw(/** @type {CanvasRenderingContext2D} */ context) {
    const { example, canPaint } = this.#editor;
    if (!example) return;
    const title = example.painting ? "Paint the example" : "The example";
    this.#drawPicture(context, this.#exampleGrid.bounds(this.#exampleSize), example.bitmap, title);
    if (canPaint) this.#brush.draw(context);
    if (!this.reply) return;
    // Only the map fades when it is refused, since more painting may be the cure.
    context.globalAlpha = this.loader.stale ? 0.35 : 1;
    const made = this.reply.report.windows ? "What grows from it" : "Decorated like it";
    this.#drawPicture(context, MAP_GRID.bounds(this.#mapSize), this.reply.bitmap, made);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Box} box
   * @param {ImageBitmap} bitmap
   * @param {string} title
   */
  #drawPicture(context, box, bitmap, title) {
    const { camera } = this.viewport;
    const [x0, y0, x1, y1] = box;
    const [left, top] = camera.toScreen([x0, y1]);
    drawBitmap(context, camera, bitmap, box);
    const rim = { points: [x0, y0, x1, y0, x1, y1, x0, y1] };
    drawCurve(context, camera, [0, 0], rim, { stroke: "#8890a080" });
    context.font = `500 13px ${pageFont()}`;
    context.fillStyle = themeColour("ink");
    context.fillText(title, left, top - 7);
  }
}

/** Measure a picture in its cells' widths, since a level's cells need not be square. */
function shapedLike(/** @type {ImageBitmap} */ bitmap, /** @type {MapSize} */ { width }) {
  return { width, height: (width * bitmap.height) / bitmap.width };
}

function captionOf(/** @type {Replies["learned"]} */ { report }) {
  const { width, height, windows, windows_used, placed, notes } = report;
  let made = `${width} × ${height}`;
  if (windows) {
    made += `, from ${wholeNumber(windows_used)} of the example’s ${counted(windows, "window")}`;
  }
  const things = placed ? [`${counted(placed, "thing")} placed`] : [];
  return [made, ...things, ...findingsOf(notes)].join(" · ");
}
