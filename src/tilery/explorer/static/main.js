// The shell: which view is open, its link, the theme, and what surrounds the picture.

import { call, Refusal } from "./api.js";
import { byId, debounced, fill, h, sentence } from "./dom.js";
import { openExports, showExports } from "./exports.js";
import { Stage } from "./stage.js";
import { Board } from "./views/board.js";
import { Creature, Zoo } from "./views/creatures.js";
import { Cut, Plan } from "./views/floor.js";
import { Maze } from "./views/maze.js";
import { Plane } from "./views/plane.js";
import { Terrain } from "./views/terrain.js";

/** Each family's views, by the names that links use. */
const FAMILIES = {
  Aperiodic: { plane: Plane },
  Floor: { plan: Plan, cut: Cut },
  Wang: { terrain: Terrain, maze: Maze },
  Palago: { board: Board, creature: Creature, zoo: Zoo },
};
const VIEWS = new Map(Object.values(FAMILIES).flatMap(Object.entries));

const stage = new Stage();
const opened = new Map();
let current = null;
let shownCard;

const shell = {
  redraw: () => stage.view && stage.redraw(),

  /** Browsers limit how often the address may change. */
  relink: debounced(120, () => {
    if (stage.view !== opened.get(current) || nameInLink() !== current) return;
    const query = String(new URLSearchParams(stage.view.link));
    history.replaceState(null, "", `#${current}?${query.replace(/%2C|%2F/g, decodeURIComponent)}`);
    showExports(stage.view);
  }),

  present(view) {
    if (view !== stage.view || view !== opened.get(current)) return;
    byId("stage").ariaBusy = String(view.busy > 0);
    document.body.classList.toggle("stale", view.stale);
    if (byId("caption").textContent !== view.caption) byId("caption").textContent = view.caption;
    if (shownCard !== (shownCard = view.card)) fill(byId("card"), view.card);
    byId("card").hidden = !view.card;
    showExports(view);
    shell.relink();
  },

  go(name, values) {
    location.hash = `${name}?${new URLSearchParams(values)}`;
  },
};

function nameInLink() {
  const [name] = location.hash.slice(1).split("?");
  return VIEWS.has(name) ? name : "plane";
}

async function navigate() {
  const name = (current = nameInLink());
  const query = location.hash.replace(/^[^?]*/, "");
  const link = (label, to, here) =>
    h("a", { href: `#${to}`, ariaCurrent: here ? "page" : null }, label);
  const families = Object.entries(FAMILIES);
  const siblings = Object.entries(families.find(([, views]) => name in views)[1]);
  fill(
    byId("families"),
    families.map(([label, views]) => link(label, Object.keys(views)[0], name in views)),
  );
  fill(
    byId("modes"),
    siblings.length > 1 && siblings.map(([to, View]) => link(View.title, to, to === name)),
  );
  document.title = `${VIEWS.get(name).title} · Tilery`;
  document.body.dataset.view = name;

  byId("stage").ariaBusy = "true";
  if (!opened.has(name)) opened.set(name, new (VIEWS.get(name))(shell));
  const view = opened.get(name);
  try {
    await view.open(Object.fromEntries(new URLSearchParams(query)));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    byId("stage").ariaBusy = "false";
    return fill(byId("panel"), h("p.error", { role: "alert" }, sentence(error.message)));
  }
  if (current !== name) return;
  fill(byId("panel"), view.form.element);
  stage.show(view);
  view.frame();
  view.refresh();
}

/** Say so for as long as a first run is compiling. */
async function watchWarming() {
  const { compiling, warm = true } = await call("status").catch(() => ({}));
  byId("notice").hidden = !compiling;
  if (!warm) setTimeout(watchWarming, 700);
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function applyTheme() {
  const theme = localStorage.getItem("theme") ?? (prefersDark.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  stage.view?.repaint();
  shell.redraw();
}

prefersDark.onchange = applyTheme;
byId("theme").onclick = () => {
  localStorage.setItem(
    "theme",
    document.documentElement.dataset.theme === "dark" ? "light" : "dark",
  );
  applyTheme();
};
byId("explain").onclick = () => {
  byId("explain").ariaPressed = String(document.body.classList.toggle("explained"));
};
byId("export").onclick = () => openExports(stage.view);

addEventListener("hashchange", navigate);
addEventListener("keydown", (event) => {
  const typing = event.target.matches("input[type=text]");
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !typing) stage.view?.undo();
});
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  event.dataTransfer.dropEffect = stage.view?.drop ? "copy" : "none";
});
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  if (stage.view?.drop) stage.view.receive([...event.dataTransfer.files]);
});

applyTheme();
navigate();
watchWarming();
