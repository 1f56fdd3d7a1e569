// Mazes, and the way through them.

import { paint } from "../backdrop.js";
import { button, h } from "../dom.js";
import { select } from "../paths.js";
import { View } from "../view.js";
import { arithmetic, Grid, thumbnail, within } from "./grid.js";

export class Maze extends View {
  static title = "Maze";
  kind = "wang maze";
  action = "maze";
  starts = { size: "24x16", ends: "true" };
  #cell = null;

  layout(form) {
    const perfect = () => form.value("type") === "perfect";
    const share = { min: 0, max: 1, step: 0.05, when: perfect };
    const setType = (type) =>
      this.set({ type, braid: "", weave: "", style: "", start: "", goal: "" });
    return [
      form.section(
        "Maze",
        form.segments("type", { set: setType }),
        form.text("size", { half: true, set: (size) => this.set({ size, start: "", goal: "" }) }),
        form.seed({ half: true }),
        form.segments("pick", { label: "Grow from" }),
        form.slider("braid", { label: "Loops", ...share }),
        form.slider("weave", { label: "Crossings", ...share }),
      ),
      form.section(
        "Route",
        form.flag("solve"),
        form.flag("ends", { label: "Mark the ends" }),
        form.text("start", { half: true, placeholder: "column,row" }),
        form.text("goal", { half: true, placeholder: "column,row" }),
      ),
      form.section(
        "Look",
        form.select("style", { unset: "The usual one" }),
        form.flag("labels", { label: "Indices" }),
        form.palette({ own: "The style’s own" }),
      ),
    ];
  }

  describe({ lines }) {
    this.caption = lines.join(" · ");
    this.#explain(this.#cell);
  }

  get cursor() {
    return "pointer";
  }

  click(point) {
    if (this.reply) this.#explain(new Grid(this.reply.grid).cellAt(point));
  }

  async #explain(cell) {
    const { report, indices, grid, scene } = this.reply;
    this.#cell = cell && within(cell, report.width, report.height) ? cell : null;
    if (!this.#cell) return this.closeCard();
    await this.attempt(async () => {
      const index = indices[cell[1] * report.width + cell[0]];
      const tile = await this.askOf("wang tile", "sketch", {
        index,
        set: report.set,
        colours: report.colours,
      });
      const [x, y] = new Grid(grid).pointOf(cell);
      const { bitmap } = await paint(
        scene,
        [x - 0.5, y - 0.5, x + 0.5, y + 0.5],
        { scale: 160 },
        {},
      );
      if (this.#cell !== cell) return;
      const end = (label, name) =>
        button(label, () => this.set({ [name]: cell.join(), solve: "true" }));
      this.setCard(
        `Tile ${index}, at ${cell.join(", ")}`,
        () => this.#explain(null),
        arithmetic(tile.report, thumbnail(bitmap)),
        h("div.actions", {}, end("Start here", "start"), end("Goal here", "goal")),
      );
    });
  }

  draw(context) {
    super.draw(context);
    if (!this.#cell) return;
    const grid = new Grid(this.reply.grid);
    select(context, this.camera, grid.pointOf(this.#cell), grid.outline);
  }
}
