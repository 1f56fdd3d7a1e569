// Where the page starts. It connects the shell to whatever acts on the whole page: the address
// bar, the theme, Undo and Redo, and dropped files.

import { byId, typedById } from "./dom.js";
import { fetchStatus } from "./server/api.js";
import { filesOf } from "./shell/folders.js";
import { Shell } from "./shell/shell.js";
import { FAMILIES } from "./views/families.js";

const STATUS_POLL_MILLISECONDS = 700;

const shell = new Shell(FAMILIES);

/** The theme follows the system's until the user switches it. */
function connectTheme() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;

  function applyTheme() {
    dataset.theme = localStorage.getItem("theme") ?? (prefersDark.matches ? "dark" : "light");
    shell.view?.repaint();
    shell.redraw();
  }
  prefersDark.onchange = applyTheme;
  byId("theme").onclick = () => {
    localStorage.setItem("theme", dataset.theme === "dark" ? "light" : "dark");
    applyTheme();
  };
  applyTheme();
}

/** The "?" button shows the help of every row. */
function connectHelp() {
  byId("explain").onclick = () => {
    const explained = document.body.classList.toggle("explained");
    byId("explain").ariaPressed = String(explained);
  };
}

function connectUndo() {
  byId("undo").onclick = () => shell.view?.undoOrRedo(-1);
  byId("redo").onclick = () => shell.view?.undoOrRedo(1);
  addEventListener("keydown", (event) => {
    const isShortcut = (event.ctrlKey || event.metaKey) && !event.altKey;
    if (!isShortcut || typedById("exports", HTMLDialogElement).open) return;
    const key = event.key.toLowerCase();
    if (key !== "z" && key !== "y") return;
    // The browser's own undo would change a text box, whether or not that has the focus.
    event.preventDefault();
    const isRedo = key === "y" || event.shiftKey;
    shell.view?.undoOrRedo(isRedo ? 1 : -1);
  });
}

/** Files may be dropped anywhere on the page. */
function connectDrops() {
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.dataTransfer.dropEffect = shell.view?.drops.enabled ? "copy" : "none";
  });
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    if (shell.view?.drops.enabled) shell.view.drops.receive(filesOf(event.dataTransfer));
  });
}

/** Show a notice for as long as a first run is compiling its kernels. */
async function watchCompiling() {
  const { compiling, warm } = await fetchStatus().catch(() => ({ compiling: false, warm: true }));
  byId("notice").hidden = !compiling;
  if (!warm) setTimeout(watchCompiling, STATUS_POLL_MILLISECONDS);
}

connectTheme();
connectHelp();
connectUndo();
connectDrops();
addEventListener("hashchange", () => shell.navigate());
shell.navigate();
watchCompiling();
