// Drawing on tiles. The card holds the *easel*, where tools shape one large tile and draw on it, and
// the picture is the plane of those tiles. The edge is the value `profile`, and the drawing `motif`.

import { actions, button, note, saveFile } from "../../dom.js";
import { foldedSection, section } from "../../form/form.js";
import { filesRow, seedRow, textRow } from "../../form/inputs.js";
import { paletteRows } from "../../form/lists.js";
import { Choices } from "../../parts/choices.js";
import { Drops } from "../../parts/drops.js";
import { Links } from "../../parts/links.js";
import { Pointer } from "../../parts/pointer.js";
import { blank } from "../../state.js";
import { withoutBlanks } from "../../tools.js";
import { applied, handOver, photoRow, SHAPE_FIELDS, usesOnAPlane } from "../tilings/art.js";
import { EndlessView } from "../tilings/endless-view.js";
import { edgeShapeRow, TILING_FIELDS, tilingRows } from "../tilings/gallery.js";
import { withoutWindow } from "../tilings/place.js";
import { printingSection } from "../tilings/printing.js";
import { Easel } from "./easel.js";
import { EdgeTool } from "./edge-tool.js";
import { bucket, compass, eraser, lasso, mover, pen } from "./pens.js";
import { Sketch } from "./sketch.js";
import { FIRST_COLOUR, workbench } from "./toolbar.js";

/** @import { Content } from "../../dom.js" */
/** @import { Point } from "../../drawing/camera.js" */
/** @import { Form } from "../../form/form.js" */
/** @import { Drag } from "../../parts/pointer.js" */
/** @import { Values } from "../../state.js" */

/**
 * What the pointer does on the easel. Its points are in the shape's own axes.
 * @typedef {object} Tool
 * @property {string} hint
 * @property {string} cursor
 * @property {(point: Point) => Drag | null} [grab]
 * @property {(point: Point) => void} [click]
 * @property {(point: Point | null) => void} [hover]
 * @property {(context: CanvasRenderingContext2D) => void} [draw] Draws over the tile, on screen.
 */

/** What a template is made from, and what other views take over. */
const TEMPLATE_FIELDS = ["family", "a", "b", "fold", "tile", "offset", ...SHAPE_FIELDS];
const HANDED_FIELDS = [...TILING_FIELDS, ...SHAPE_FIELDS, "seed", "start", "texture"];

export class Draw extends EndlessView {
  starts = { family: "spectre" };
  /** Tiles are large enough to show a drawing, but a phone has room for few. */
  usualTilePixels = innerWidth > 760 ? 95 : 48;
  /** @type {Links} */
  links = new Links(this, {
    otherValues: ["tuned"],
    shownElsewhere: ["motif"],
    read: withoutWindow,
  });
  /** @type {Choices} */
  choices = new Choices(this, {
    dependsOn: [...TILING_FIELDS, "profile"],
    // The tool keeps a dragged edge to what fits, and the plane must not wait for the drag to end.
    overrides: () => ({
      ...this.tuning.overrides,
      ...blank(this.edgeTool.isDragging ? ["profile"] : []),
    }),
  });
  /** @type {Drops} */
  drops = new Drops(this, {
    fields: ["family", ...SHAPE_FIELDS, "texture"],
    offered: ["family", "profile", "texture"],
    uses: (dropped) => usesOnAPlane(this, dropped),
    check: (use) => (use.motif ? this.#openMotif(use) : this.drops.checkRecipe(use)),
  });
  pointer = new Pointer({ click: (point) => this.loader.attempt(() => this.#chooseFaceAt(point)) });

  /** @type {Sketch} */
  sketch = new Sketch(this);
  /** @type {Easel} */
  easel = new Easel(this);
  /** @type {EdgeTool} */
  edgeTool = new EdgeTool(this);
  /** @type {Record<string, Tool>} */
  tools = {
    edge: this.edgeTool,
    pen: pen(this),
    shape: lasso(this),
    disc: compass(this),
    fill: bucket(this),
    move: mover(this),
    erase: eraser(this),
  };
  toolName = "edge";
  /** What the tools draw with. The width is in the shape's axes. */
  palette = { colour: FIRST_COLOUR, width: 0.035 };
  /** @type {Content} */
  #workbench = null;

  get tool() {
    return this.tools[this.toolName];
  }

  layout(/** @type {Form} */ form) {
    this.#workbench = workbench(form, this);
    return [
      section("", tilingRows(form), this.tuning.sliderRow(form)),
      section(
        "On each tile",
        edgeShapeRow(form),
        seedRow(form, { half: true, whyDisabled: () => this.choices.reply.idle_seed }),
        photoRow(form),
        filesRow(form, "Or from a file", "Drop a motif or an edge in SVG, or a photo"),
        this.#motifRows(form),
      ),
      section("Take it further", this.#onwardButtons()),
      section("Colour", paletteRows(form)),
      printingSection(form),
      foldedSection(
        "More",
        this.tuning.textRow(form, "a", "a"),
        this.tuning.textRow(form, "b", "b"),
        textRow(form, "outline", { half: true }),
        textRow(form, "outline_width", { half: true }),
      ),
    ];
  }

  #motifRows(/** @type {Form} */ form) {
    const clearButton = button("Clear the drawing", () => this.set({ motif: "" }));
    const remarks = note();
    form.onUpdate(() => {
      const { strays, reply } = this.sketch;
      const notes = [...reply.notes];
      if (strays.length && reply.faces.length) {
        notes.push(`What is drawn on ${strays.join(", ")} is kept for when that shape comes back.`);
      }
      remarks.textContent = notes.join(" ");
      clearButton.hidden = !this.values.motif;
    });
    return [clearButton, remarks];
  }

  #onwardButtons() {
    const onward = (/** @type {string} */ label, /** @type {() => unknown} */ job) => {
      const afterTyping = () => this.accepted().then(job);
      const element = button(label, () => this.loader.attempt(afterTyping));
      this.exporter.buttons.push(element);
      return element;
    };
    const goTo = (/** @type {string} */ name) => () => this.#goTo(name);
    return [
      actions(
        onward("Roam it", goTo("plane")),
        onward("Lay a floor", goTo("plan")),
        onward("Cut it", goTo("cut")),
      ),
      onward("Save as a template", () => this.#saveTemplate()),
      note("A template opens in Inkscape, and the command takes it as --motif."),
    ];
  }

  /** The other view keeps its colours, unless some were chosen here. A plan would hide the tiles. */
  #goTo(/** @type {string} */ name) {
    const palette = withoutBlanks(applied(this, ["palette"]));
    handOver(this, name, () => ({ ...applied(this, HANDED_FIELDS), ...palette, plan: "" }));
  }

  async #saveTemplate() {
    const fields = withoutBlanks(applied(this, TEMPLATE_FIELDS));
    // A link may name a built-in motif, which is no drawing.
    if (!Object.keys(this.sketch.drawings).length) delete fields.motif;
    saveFile(await this.requests.askAbout("template", "download", fields));
  }

  /** Check a dropped motif. If it is a template, add the tiling that it is of to its use. */
  async #openMotif(/** @type {Values} */ use) {
    const { made_for: madeFor } = await this.requests.ask("faces", { added: use });
    if (madeFor.family) Object.assign(use, madeFor, { tuned: "" });
  }

  chooseFace(/** @type {string} */ name) {
    this.sketch.chosenName = name;
    this.form.update();
  }

  async #chooseFaceAt(/** @type {Point} */ at) {
    const { shape } = await this.requests.ask("tile", { at });
    const face = this.sketch.reply.faces.find(({ shapes }) => shapes.includes(shape));
    if (face) this.chooseFace(face.names[0]);
  }

  get overrides() {
    return { ...super.overrides, motif: this.sketch.motif };
  }

  async load() {
    this.card.content = this.#workbench;
    await this.sketch.load();
    this.form.update();
    await super.load();
  }

  resetCamera() {
    super.resetCamera();
    this.easel.resetCamera();
  }
}
