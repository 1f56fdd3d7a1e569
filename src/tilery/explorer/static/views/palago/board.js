// A Palago board: place and turn tiles, and see the creatures that they close. A *creature* is a
// closed region of one colour. Its *sum*, *contour* and *name* are ways to write it, which only the
// server reads. hexes.js defines cells, and how a tile is written.

import { actions, button, h, note } from "../../dom.js";
import { section } from "../../form/form.js";
import { textRow } from "../../form/inputs.js";
import { menuRow, paletteRows, radioRow } from "../../form/lists.js";
import { Card } from "../../parts/card.js";
import { Links } from "../../parts/links.js";
import { asRefusal } from "../../server/api.js";
import { capitalised, counted } from "../../text.js";
import { required } from "../../tools.js";
import { fetchRandomCreature, notations } from "./creatures.js";
import { HexView, tilesAsText } from "./hexes.js";

/** @import { Box } from "../../drawing/camera.js" */
/** @import { Form } from "../../form/form.js" */
/** @import { Fields, Replies } from "../../server/replies.js" */
/** @import { BoardCreature, CreatureReport } from "../../server/reports.js" */
/** @import { Shell } from "../../shell/shell.js" */

const MAX_LISTED_CREATURES = 12;
const RANDOM_CREATURE_TILES = 24;
const ALSO_COMPRESSED =
  "This was read as a contour. It is another creature’s compressed contour too.";
/** Tiles as `tilesAsText` writes them. The server reads other spellings too. */
const TIDY_TILES = /^(-?\d+,-?\d+,[a-z]( |$))*$/;

/** @extends {HexView<"palago board", "board">} */
export class Board extends HexView {
  starts = { tiles: "1,-1,a 0,-1,c 0,0,b -1,-1,c -1,0,b -1,1,b -2,-1,b -2,0,a -2,1,a -2,2,c" };
  /** @type {Links} */
  links = new Links(this, {
    read: (linked) => {
      // A link to another board lets the camera fit that afresh.
      if ("tiles" in linked) this.#bounds = null;
      return linked;
    },
  });
  /** @type {Card} */
  card = new Card(this, { floats: true });
  /** What a click does: "place" or "remove". */
  #tool = "place";
  /** How a pasted creature is read. */
  #notation = "";
  /**
   * What was last pasted, and the board that it made. Its box empties when the board changes.
   * @type {{creature: string, tiles: string | null, notes: string[]}}
   */
  #pasted = { creature: "", tiles: null, notes: [] };
  /** The cells of the creature that is pointed at in the list. @type {string[]} */
  #pointedAt = [];
  /** @type {Box | null} */
  #bounds = null;

  constructor(/** @type {Shell} */ shell) {
    super(shell, "palago board", "board");
  }

  layout(/** @type {Form} */ form) {
    return [
      section(
        "Build",
        note(
          "Click a cell to place a tile, and again to turn it. Close a shape, and it comes to life.",
        ),
        radioRow(form, "tool", {
          help: "A right click or a click with Shift also removes a tile.",
          choices: () => [
            ["place", "Place and turn"],
            ["remove", "Remove"],
          ],
          get: () => this.#tool,
          set: (tool) => {
            this.#tool = tool;
          },
        }),
        actions(
          button("Clear", () => this.set({ tiles: "" })),
          button("Random creature", () => this.#layRandomCreature()),
        ),
      ),
      section(
        "Notation",
        textRow(form, "creature", {
          label: "Paste a creature",
          help: "A sum, a contour, a compressed contour or a name.",
          placeholder: "A sum, contour or name",
          get: () => (this.#showsPaste ? this.#pasted.creature : ""),
          set: (creature) => this.#paste(creature),
        }),
        this.#pasteNotes(form),
        menuRow(form, "notation", {
          label: "Read it as",
          help: "A few creatures' contours are also the compressed contours of others.",
          choices: () => [
            ["", "Whichever fits"],
            ["contour", "A contour"],
            ["compressed", "A compressed contour"],
          ],
          get: () => this.#notation,
          set: (notation) => {
            this.#notation = notation;
            form.entryOf("creature").send();
          },
        }),
        textRow(form, "tiles", { label: "Tiles, as q,r,turn" }),
      ),
      section("Colour", paletteRows(form, { unset: "Red and yellow" })),
    ];
  }

  /** The field `tiles` is required, even for an empty board. */
  recipe(/** @type {Fields} */ added = {}) {
    return { tiles: "", ...super.recipe(added) };
  }

  #layRandomCreature() {
    this.loader.attempt(async () => {
      await this.#lay(await fetchRandomCreature(this, RANDOM_CREATURE_TILES));
    });
  }

  async #paste(/** @type {string} */ creature) {
    const pasted = { creature, tiles: this.values.tiles, notes: [] };
    this.#pasted = pasted;
    this.form.update();
    if (!creature) return;
    const { tiles, notes } = await this.#readCreature(creature);
    if (this.#pasted !== pasted) return; // something else has been typed since
    this.#pasted = { creature, tiles: tilesAsText(tiles), notes };
    this.form.update();
    await this.#lay({ tiles });
  }

  get #showsPaste() {
    return this.values.tiles === this.#pasted.tiles;
  }

  /** Make a place to say how a paste was read, if it might have meant another creature. */
  #pasteNotes(/** @type {Form} */ form) {
    const notes = note();
    form.onUpdate(() => {
      notes.textContent = this.#showsPaste ? form.withLabels(this.#pasted.notes.join(" ")) : "";
    });
    return notes;
  }

  async #readCreature(/** @type {string} */ creature) {
    const readAs = (/** @type {string | null} */ notation) =>
      this.requests.askAbout("palago show", "picture", { creature, notation });
    try {
      return (await readAs(this.#notation || null)).report;
    } catch (error) {
      if (asRefusal(error).field !== "notation") throw error;
      // It fits two notations, and a contour as the cards write it is never the compressed one.
      const { report } = await readAs("contour");
      return { ...report, notes: [ALSO_COMPRESSED, ...report.notes] };
    }
  }

  async #lay(/** @type {Pick<CreatureReport, "tiles">} */ { tiles }) {
    await this.set({ tiles: tilesAsText(tiles) });
    this.resetCamera();
  }

  /** Fixed when a board is loaded, so that it does not shift under the hand that builds on it. */
  get bounds() {
    this.#bounds ??= super.bounds;
    return this.#bounds;
  }

  resetCamera() {
    this.#bounds = null;
    super.resetCamera();
  }

  clickCell(/** @type {string} */ cell, /** @type {boolean} */ secondary) {
    const tiles = this.#currentTiles();
    const clicked = tiles.find((tile) => tile.startsWith(`${cell},`));
    const others = tiles.filter((tile) => tile !== clicked);
    const isRemoving = secondary || this.#tool === "remove";
    if (!isRemoving) {
      const placed = `${cell},${this.nextTurn(clicked?.at(-1))}`;
      this.set({ tiles: [...others, placed].join(" ") });
    } else if (clicked) {
      this.set({ tiles: others.join(" ") });
    }
  }

  /** Clicks may outrun replies, so work from the value, unless only the server can read that. */
  #currentTiles() {
    const isReadable = TIDY_TILES.test(this.values.tiles) && !this.loader.stale;
    const text = isReadable ? this.values.tiles : tilesAsText(required(this.reply).tiles);
    return text.split(" ").filter(Boolean);
  }

  describe(/** @type {Replies["board"]} */ { report }) {
    const { tiles, creatures } = report;
    const howMany = counted(creatures.length, "creature");
    this.caption = `${counted(tiles, "tile")}, ${howMany}`;
    this.#pointedAt = [];
    this.card.content = null;
    if (!creatures.length) return;
    this.card.show(capitalised(howMany), [
      creatures.slice(0, MAX_LISTED_CREATURES).map((creature) => this.#entry(creature)),
      creatures.length > MAX_LISTED_CREATURES && note("The JSON download lists them all."),
    ]);
  }

  #entry(/** @type {BoardCreature} */ creature) {
    const showSteps = () => this.shell.go("creature", { creature: creature.sum, picture: "steps" });
    return h(
      "article",
      {
        onpointerenter: () => this.#pointAt(creature.cells),
        onpointerleave: () => this.#pointAt([]),
      },
      h("p.headline", {}, creature.name, h("small", {}, creature.colour)),
      notations(creature),
      button("Show its steps", showSteps),
    );
  }

  #pointAt(/** @type {number[][]} */ cells) {
    this.#pointedAt = cells.map((cell) => cell.join());
    this.shell.redraw();
  }

  get ringedCells() {
    return this.#pointedAt;
  }
}
