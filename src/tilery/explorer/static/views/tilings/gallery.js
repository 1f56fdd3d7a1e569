// Choosing a tiling: from a gallery of pictures, or by dropping a rule. Several views share these rows.

import { h } from "../../dom.js";
import { filesRow, textRow } from "../../form/inputs.js";
import { menuRow, radioRow } from "../../form/lists.js";
import { changeDetector, required } from "../../tools.js";

/** @import { Form } from "../../form/form.js" */
/** @import { TextOptions } from "../../form/inputs.js" */
/** @import { Choice } from "../../form/lists.js" */
/** @import { Hashes } from "../../server/api.js" */
/** @import { Values } from "../../state.js" */
/** @import { View } from "../../view.js" */

/** The fields that make a tiling what it is, and so decide what can be done with it. */
export const TILING_FIELDS = [
  "family",
  "a",
  "b",
  "fold",
  "shifts",
  "approximant",
  "tile",
  "offset",
];

/** Whether a file may be a substitution rule or a repeat. */
export function isRule(/** @type {string} */ fileName) {
  return /\.json$/i.test(fileName);
}

/** Make the gallery of families, and the options that only some of them have. */
export function tilingRows(/** @type {Form} */ form) {
  const optionRow = (/** @type {string} */ name, /** @type {TextOptions} */ options) =>
    textRow(form, name, { half: true, when: () => form.offers(name), ...options });
  return [
    galleryRow(form),
    optionRow("fold", { placeholder: "7" }),
    optionRow("approximant", { placeholder: "None" }),
    optionRow("shifts", { placeholder: "By the seed", half: false }),
    optionRow("tile", {
      label: "Real size of a tile",
      placeholder: "Length x width, with a unit",
      half: false,
    }),
    optionRow("offset", { label: "Slide rows by", placeholder: "1/2" }),
  ];
}

/** @returns {Record<string, string>} */
export function titlesOfFamilies(/** @type {Form} */ form) {
  return Object.assign({}, ...Object.values(form.fields.family.groups));
}

function galleryRow(/** @type {Form} */ form) {
  const { view } = form;
  const droppedRules = () => view.drops.choicesFor("family");
  const { groups } = form.fields.family;
  const titles = titlesOfFamilies(form);
  const row = radioRow(form, "family", {
    label: "Tiling",
    help: "You can also drop a substitution rule or a repeat, as a JSON file.",
    style: "gallery",
    choices: () => [...Object.entries(titles).map(byPicture), ...droppedRules().map(byName)],
    headingOf: (family) => Object.keys(groups).find((name) => family in groups[name]) ?? "Your own",
    version: () => String(droppedRules()),
  });

  const chosenName = h("span.reading");
  row[0].append(chosenName);
  const gallery = required(row[0].querySelector(".gallery"));
  const hasChanged = changeDetector();
  form.onUpdate(() => {
    const family = form.value("family");
    chosenName.textContent = titles[family] ?? family;
    // It has no size until it is on the page.
    if (hasChanged(family)) requestAnimationFrame(() => scrollToChoice(gallery));
  });
  return row;
}

/** Scroll a gallery, and not the panel round it, until its chosen tiling is in sight. */
function scrollToChoice(/** @type {Element} */ gallery) {
  const chosen = gallery.querySelector("label:has(:checked)")?.getBoundingClientRect();
  const { top, bottom } = gallery.getBoundingClientRect();
  if (chosen && (chosen.top < top || chosen.bottom > bottom)) {
    gallery.scrollTop += (chosen.top + chosen.bottom - top - bottom) / 2;
  }
}

/** @returns {Choice<HTMLElement>} */
function byPicture(/** @type {[string, string]} */ [family, title]) {
  const picture = h("img", { src: `tilings/${family}.png`, alt: "" });
  // One name is too long for a line, so it is given a place to break.
  const caption = title.split(/(?<=Rhombitri)/).map((part) => [part, h("wbr")]);
  return [family, h("figure", {}, picture, h("figcaption", {}, caption))];
}

/** @returns {Choice<HTMLElement>} */
function byName(/** @type {string} */ fileName) {
  return [fileName, h("span", {}, fileName)];
}

export function ruleFileRow(/** @type {Form} */ form) {
  return filesRow(form, "Or your own", "Drop a rule or a repeat, in JSON");
}

export function edgeShapeRow(/** @type {Form} */ form) {
  return menuRow(form, "profile", { label: "Edge shape", half: true, nameOf: () => "Your own" });
}

/**
 * List the uses of a drop in which one of its files is the view's tiling.
 * @param {View} view
 * @param {Hashes} dropped
 * @param {string[]} [names] The files to try, if not all.
 * @returns {Values[]}
 */
export function usesAsRule(view, dropped, names = Object.keys(dropped)) {
  return names.map((name) => ({
    family: name,
    files: JSON.stringify({ ...view.drops.hashes, [name]: dropped[name] }),
  }));
}
