// The game of Palago. A move is tried on the table first, in the value `trying`, and joins the
// value `tiles` only once it is played. The field `reply` asks for the computer's move, and is
// not `this.reply`, the server's answer.

import { actions, button, dot, fill, h, note } from "../../dom.js";
import { foldedSection, section } from "../../form/form.js";
import { randomSeed, textRow } from "../../form/inputs.js";
import { radioRow } from "../../form/lists.js";
import { Exporter } from "../../parts/exporter.js";
import { Links } from "../../parts/links.js";
import { capitalised, sentence } from "../../text.js";
import { required } from "../../tools.js";
import { HexView, tilesAsText } from "./hexes.js";
import { Rules } from "./rules.js";

/** @import { Form } from "../../form/form.js" */
/** @import { Fields, Replies } from "../../server/replies.js" */
/** @import { Shell } from "../../shell/shell.js" */

/** @extends {HexView<"palago play", "game">} */
export class Play extends HexView {
  starts = { computer: "yellow" };
  /** @type {Links} */
  links = new Links(this, { otherValues: ["trying"] });
  /** @type {Exporter} */
  exporter = new Exporter(this, {
    purposes: { ".json": "The moves and the result" },
    extent: () => "The moves that have been played",
  });
  /** The value of `tiles` that the picture is of. @type {string | undefined} */
  #shownTiles;
  // The card is made once, so that its buttons keep the focus from move to move.
  #status = h("p.headline", { role: "status" });
  #advice = note();
  #aside = note();
  #rules = new Rules();
  #playButton = button("Play move", () => this.#playMove(), { className: "primary" });
  #suggestButton = button("Suggest", () => this.#suggest());

  constructor(/** @type {Shell} */ shell) {
    super(shell, "palago play", "game");
  }

  layout(/** @type {Form} */ form) {
    return [
      section(
        "Game",
        radioRow(form, "computer", {
          label: "The computer plays",
          help: "Red starts. With neither, two people share the screen.",
          choices: () => [
            ["yellow", "Yellow"],
            ["red", "Red"],
            ["neither", "Neither"],
          ],
          set: (computer) => this.set({ computer, trying: "" }),
        }),
        actions(button("New game", () => this.set({ tiles: "", trying: "", seed: randomSeed() }))),
      ),
      section("Rules", this.#rules.elements),
      foldedSection(
        "Record",
        textRow(form, "tiles", {
          label: "Tiles so far, as q,r,turn",
          onEnter: true,
          set: (tiles) => this.set({ tiles, trying: "" }),
        }),
      ),
    ];
  }

  /** The field `reply` makes the computer move, so it is sent only when that is wanted. */
  recipe(/** @type {Fields} */ added = {}) {
    return super.recipe({ reply: "", ...added });
  }

  /** The computer's move joins the step that called for it, so that Undo takes back both. */
  async load() {
    const { values } = this;
    await this.show(await this.requests.ask("game", { trying: values.trying ?? "" }));
    this.#shownTiles = values.tiles;
    await this.#rules.illustrate(this);
    // Every change makes a new object of values. If there has been one, another load follows.
    if (!this.#isComputersTurn || values !== this.values) return;
    const { tiles } = await this.#fetchComputersMove();
    if (values !== this.values) return;
    this.state.amend({ tiles, trying: "" });
    await this.load();
  }

  #fetchComputersMove() {
    return this.requests.ask("game", { added: { reply: "true" } });
  }

  get #isComputersTurn() {
    return required(this.reply).report.to_move === this.values.computer;
  }

  /** The tiles that are being tried, each as its q, its r and its turn. */
  get #tried() {
    const tiles = (this.values.trying ?? "").split(" ").filter(Boolean);
    return tiles.map((tile) => tile.split(","));
  }

  get ringedCells() {
    return this.#tried.map(cellOf);
  }

  clickCell(/** @type {string} */ cell, /** @type {boolean} */ secondary) {
    // The cells of a reply that is out of date may have been filled since.
    const isOutOfDate = this.loader.stale || this.#shownTiles !== this.values.tiles;
    if (isOutOfDate || this.#isComputersTurn) return;
    this.set({ trying: tilesAsText(this.#triedAfterClick(cell, secondary)) });
  }

  #triedAfterClick(/** @type {string} */ cell, /** @type {boolean} */ secondary) {
    const tried = this.#tried;
    const clicked = tried.find((tile) => cellOf(tile) === cell);
    if (secondary) return tried.filter((tile) => tile !== clicked);
    const placed = [...cell.split(","), this.nextTurn(clicked?.[2])];
    if (clicked) return tried.map((tile) => (tile === clicked ? placed : tile));
    // A move is two tiles side by side, so a new tile keeps only one that is next to it.
    const partner = tried.find((tile) => areAdjacent(tile, placed));
    return partner ? [partner, placed] : [placed];
  }

  async #playMove() {
    await this.settled();
    const { tiles, trying, fault } = required(this.reply);
    if (this.loader.stale || fault || !trying.length) return;
    await this.set({ tiles: `${tiles} ${tilesAsText(trying)}`.trim(), trying: "" });
  }

  #suggest() {
    const { values } = this;
    this.loader.attempt(async () => {
      const { report } = await this.#fetchComputersMove();
      if (values === this.values) this.set({ trying: report.moves.at(-1) ?? "" });
    });
  }

  describe(/** @type {Replies["game"]} */ reply) {
    const isOver = !reply.report.to_move;
    this.caption = reply.lines.at(-1) ?? "";
    fill(this.#status, this.#statusOf(reply));
    this.#advice.textContent = isOver ? `${this.caption}.` : adviceOn(reply);
    this.#aside.textContent = [this.#whoYouAre, ...(isOver ? [] : reply.harmless)].join(" ").trim();
    this.#playButton.disabled = Boolean(reply.fault) || !reply.trying.length;
    this.#suggestButton.disabled = isOver || this.#isComputersTurn;
    if (this.card.content) return;
    const buttons = actions(this.#playButton, this.#suggestButton);
    this.card.show("Palago", [this.#status, this.#advice, buttons, this.#aside]);
  }

  get #whoYouAre() {
    if (this.values.computer === "neither") return "";
    return `You are ${this.values.computer === "red" ? "yellow" : "red"}.`;
  }

  #statusOf(/** @type {Replies["game"]} */ { report, inks }) {
    const { to_move: mover, winner } = report;
    if (mover) {
      const doing = this.#isComputersTurn ? "is thinking…" : "to move";
      return [dot(inks[mover]), `${capitalised(mover)} ${doing}`];
    }
    return winner ? [dot(inks[winner]), `${capitalised(winner)} wins`] : "A draw";
  }
}

/** Say what to do next with the move that is being tried. */
function adviceOn(/** @type {Replies["game"]} */ { trying, fault, warning }) {
  if (warning) return warning;
  if (trying.length === 0) return "Click a cell to try a tile there.";
  if (trying.length === 1) {
    return fault
      ? "Click it to turn it, and add a second tile beside it."
      : "This tile ends the game.";
  }
  return fault ? sentence(fault) : "Click a tile to turn it, or another cell to move it.";
}

function cellOf(/** @type {string[]} */ [q, r]) {
  return `${q},${r}`;
}

/** The distance between two hexagons is the greatest difference in q, in r or in their sum. */
function areAdjacent(/** @type {string[]} */ a, /** @type {string[]} */ b) {
  const q = Number(a[0]) - Number(b[0]);
  const r = Number(a[1]) - Number(b[1]);
  return Math.max(Math.abs(q), Math.abs(r), Math.abs(q + r)) === 1;
}
