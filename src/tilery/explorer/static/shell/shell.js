// The shell: the page round the views. It opens the view that the address bar names, and keeps the
// caption, the card, the buttons and the address in step with that view. The element `stage` is
// the area that holds any view's picture, and has nothing to do with the view of that name.

import { byId, fill, h, reveal, typedById, updateText } from "../dom.js";
import { asRefusal, NOT_ANSWERING, Refusal } from "../server/api.js";
import { sentence } from "../text.js";
import { changeDetector, debounced, required } from "../tools.js";
import { Canvas } from "./canvas.js";
import { ExportDialog } from "./exports.js";

/** @import { Values } from "../state.js" */
/** @import { View } from "../view.js" */

/** @typedef {{title: string, load: () => Promise<new (shell: Shell) => View>}} Listing */
/** @typedef {Record<string, Record<string, Listing>>} Families Views by family, then by name. */

const FIRST_VIEW = "plane";
/** How many pixels a floating card leaves round the press that brought it. */
const CARD_CLEARANCE = 40;

export class Shell {
  #canvas = new Canvas();
  #exports = new ExportDialog();
  #families;
  #listings;
  /** The views that have been visited, by name. @type {Map<string, View>} */
  #views = new Map();
  /** The name of the view that was last asked for. It is shown once it has opened. */
  #currentName = "";
  /** What `handOver` has for the next view. @type {((view: View) => Values) | null} */
  #changesOnArrival = null;
  #cardHasChanged = changeDetector();

  constructor(/** @type {Families} */ families) {
    this.#families = families;
    this.#listings = new Map(Object.values(families).flatMap((views) => Object.entries(views)));
  }

  /** The view on the canvas. */
  get view() {
    return this.#canvas.view;
  }

  /** Draw the picture again. */
  redraw() {
    this.#canvas.redraw();
  }

  /** Bring all that surrounds the picture up to date with a view, unless another is shown. */
  present(/** @type {View} */ view) {
    if (!this.#isCurrent(view)) return;
    byId("stage").ariaBusy = String(view.loader.busy);
    document.body.classList.toggle("stale", view.loader.stale);
    byId("canvas").classList.toggle("unfaded", !view.fadesWhenRefused);
    updateText(byId("caption"), view.caption);
    const hasRefusedText = view.form.activeEntries.some((entry) => entry.refusal);
    typedById("undo", HTMLButtonElement).disabled = !view.state.canMove(-1) && !hasRefusedText;
    typedById("redo", HTMLButtonElement).disabled = !view.state.canMove(1);
    if (this.#cardHasChanged(view.card.content)) this.#showCard(view);
    this.#exports.update(view);
    this.updateLink();
  }

  /** Browsers limit how often the address may change. */
  updateLink = debounced(120, () => this.writeLink());

  /** Write the view's link in the address bar. */
  writeLink() {
    const { view } = this;
    if (!view || !this.#isCurrent(view) || this.#nameInAddress() !== this.#currentName) return;
    const query = String(new URLSearchParams(view.links.entries));
    // Commas and slashes need no escape here, and a link is easier to read without.
    const readable = query.replace(/%2C|%2F/g, decodeURIComponent);
    history.replaceState(view.state.linkId, "", `#${this.#currentName}?${readable}`);
    view.state.cameraValues = view.viewport.linkValues;
    view.state.storeSoon();
    this.#exports.update(view);
  }

  /** Go to another view, as if by a link with these values. */
  go(/** @type {string} */ name, /** @type {Values} */ values) {
    location.hash = `${name}?${new URLSearchParams(values)}`;
  }

  /**
   * Go to another view, and change only some of the work that it has.
   * @param {string} name
   * @param {(view: View) => Values} changesTo
   */
  handOver(name, changesTo) {
    this.#changesOnArrival = changesTo;
    location.hash = name;
  }

  /** Open and show the view that the address bar names. */
  async navigate() {
    const name = this.#nameInAddress();
    const { title } = required(this.#listings.get(name));
    const [linked, linkId] = [valuesInAddress(), history.state];
    const changesTo = this.#changesOnArrival;
    this.#changesOnArrival = null;
    this.#currentName = name;
    this.#showTabs(name);
    document.title = `${title} · Tilery`;
    document.body.dataset.view = name;

    byId("stage").ariaBusy = "true";
    let view;
    try {
      view = this.#views.get(name) ?? (await this.#makeView(name));
      await view.open(name, linked, linkId);
    } catch (error) {
      const { message } = asRefusal(error);
      byId("stage").ariaBusy = "false";
      fill(byId("panel"), h("p.error", { role: "alert" }, sentence(message)));
      return;
    }
    if (this.#currentName !== name) return; // the user went elsewhere meanwhile
    fill(byId("panel"), view.form.element);
    this.#canvas.show(view);
    view.viewport.fit();
    if (changesTo) view.set(changesTo(view));
    view.loader.refresh();
  }

  async #makeView(/** @type {string} */ name) {
    const { load } = required(this.#listings.get(name));
    const ViewClass = await load().catch((error) => {
      if (!(error instanceof TypeError)) throw error;
      // A browser does not ask again for a module that it has failed to fetch.
      throw new Refusal({ error: `${NOT_ANSWERING}, and reload this page` });
    });
    // The same view may have been asked for again meanwhile.
    const view = this.#views.get(name) ?? new ViewClass(this);
    this.#views.set(name, view);
    return view;
  }

  #isCurrent(/** @type {View} */ view) {
    return view === this.view && view === this.#views.get(this.#currentName);
  }

  #nameInAddress() {
    const [name] = location.hash.slice(1).split("?");
    return this.#listings.has(name) ? name : FIRST_VIEW;
  }

  /** Show a tab for each family, and one for each view in the family of the view `name`. */
  #showTabs(/** @type {string} */ name) {
    const families = Object.entries(this.#families);
    const familyTabs = families.map(([label, views]) => {
      const [firstView] = Object.keys(views);
      return tab(label, firstView, name in views);
    });
    fill(byId("families"), familyTabs);

    const [, siblings] = required(families.find(([, views]) => name in views));
    const viewTabs = Object.entries(siblings).map(([to, { title }]) => tab(title, to, to === name));
    fill(byId("modes"), viewTabs.length > 1 && viewTabs);
  }

  /** Show a view's card. One that floats changes sides if it would hide what was pressed. */
  #showCard(/** @type {View} */ view) {
    const { content, floats } = view.card;
    const { gestures } = this.#canvas;
    const card = byId("card");
    fill(card, content);
    card.hidden = !content;
    card.classList.toggle("floating", floats);
    if (!content || !floats || !gestures.lastPress) return;

    const { left, right, bottom } = card.getBoundingClientRect();
    const [x, y] = gestures.lastPress;
    if (x > left - CARD_CLEARANCE && x < right + CARD_CLEARANCE && y < bottom + CARD_CLEARANCE) {
      card.classList.toggle("left");
    }
    reveal(card);
    gestures.lastPress = null;
  }
}

/**
 * @param {string} label
 * @param {string} viewName
 * @param {boolean} isCurrent
 */
function tab(label, viewName, isCurrent) {
  return h("a", { href: `#${viewName}`, ariaCurrent: isCurrent ? "page" : null }, label);
}

/** Read a link's values. Names may be spelt as the command's flags are, and a bare one is on. */
function valuesInAddress() {
  const query = location.hash.replace(/^[^?]*\??/, "");
  const parts = query.split("&").filter(Boolean);
  const completed = parts.map((part) => (part.includes("=") ? part : `${part}=true`));
  const pairs = [...new URLSearchParams(completed.join("&"))];
  return Object.fromEntries(pairs.map(([name, value]) => [name.replaceAll("-", "_"), value]));
}
