// Tilery's extension for Tiled. `tilery tiled` installs it, and replaces it.
//
// Each action writes a copy of the map beside it, runs the command on that, and copies what
// changed back into the editor as one step of Undo. The map's own file is never touched.
//
// Each `for ... of` is over a named array. In Tiled, one over a bare expression sometimes ends early,
// with no error, as if Qt had collected the array as garbage.

/* global tiled, MapObject, ObjectGroup, Process, TextFile, TileLayer */

const COMMAND = ["tilery"];

/** The custom property of a map that names its example, for Decorate. */
const EXAMPLE = "example";

/** List the layers of a map or a group from the bottom, with those in groups in their place. */
function layersOf(parent) {
  let layers = [];
  for (let index = 0; index < parent.layerCount; index++) {
    const layer = parent.layerAt(index);
    layers = layers.concat(layer.isGroupLayer ? layersOf(layer) : [layer]);
  }
  return layers;
}

const tileLayersOf = (map) => layersOf(map).filter((layer) => layer.isTileLayer);

function layerOption(map) {
  const layers = tileLayersOf(map);
  const number = String(layers.indexOf(map.currentLayer) + 1);
  if (number === "0") throw new Error("Choose a tile layer first.");
  // The command tries names before numbers.
  const isName = layers.some((layer) => layer.name === number);
  return `--layer=${isName ? map.currentLayer.name : number}`;
}

function exampleOf(map, copy) {
  const example = map.property(EXAMPLE);
  // A property of type File is an object, and one of plain text is not.
  const url = example && example.url ? String(example.url) : "";
  if (!url.startsWith("file:")) return copy;
  return decodeURIComponent(url.replace(/^file:(\/\/\/(?=\w:)|\/\/(?=\/))?/, ""));
}

/** The words of each action's command, given the map and the name of its copy. */
const ACTIONS = {
  Tidy: (map, copy) => ["autotile", copy, copy, layerOption(map)],
  Fill: (map, copy) => ["fill", copy, "--pins", copy, layerOption(map)],
  Decorate: (map, copy) => ["decorate", copy, "--like", exampleOf(map, copy)],
};

function enclosing(boxes) {
  const least = (side) => boxes.reduce((found, box) => Math.min(found, side(box)), Infinity);
  const x = least((box) => box.x);
  const y = least((box) => box.y);
  const right = -least((box) => -box.x - box.width);
  const bottom = -least((box) => -box.y - box.height);
  return { x, y, width: right - x, height: bottom - y };
}

/** The cells that a mask covers: the map's size, or its chunks if anything is painted beyond. */
function boxOf(map, copy) {
  const stated = { x: 0, y: 0, width: map.width, height: map.height };
  const painted = tileLayersOf(map).map((layer) => layer.region().boundingRect);
  const all = enclosing([stated].concat(painted.filter((box) => box.width > 0)));
  if (!map.infinite || (all.width === map.width && all.height === map.height)) return stated;

  const file = new TextFile(copy, TextFile.ReadOnly);
  const tags = file.readAll().match(/<chunk [^>]*>/g);
  file.close();
  const numbers = tags.map((tag) => tag.match(/-?\d+/g).map(Number));
  return enclosing(numbers.map(([x, y, width, height]) => ({ x, y, width, height })));
}

function forEachCell(box, visit) {
  for (let y = box.y; y < box.y + box.height; y++) {
    for (let x = box.x; x < box.x + box.width; x++) visit(x, y);
  }
}

function writeMask(path, selection, box) {
  const rows = Array.from({ length: box.height }, () => new Array(box.width).fill(0));
  for (const part of selection) {
    forEachCell(part, (x, y) => {
      const row = rows[y - box.y];
      if (row && x >= box.x && x < box.x + box.width) row[x - box.x] = 1;
    });
  }
  const file = new TextFile(path, TextFile.WriteOnly);
  file.write(rows.map((row) => row.join(",") + "\n").join(""));
  file.commit();
}

/** Run the command, and return what it says. A refusal is thrown. */
function run(words) {
  const process = new Process();
  try {
    const status = process.exec(COMMAND[0], COMMAND.slice(1).concat(words), true);
    if (status !== 0) throw new Error(process.readStdErr().replace(/^[^]*?Error: /, ""));
    return process.readStdOut().trim();
  } finally {
    process.close();
  }
}

/** Add an empty layer like one of the result's. New layers are never in a group. */
function addLayer(map, result, model) {
  const layer = model.isTileLayer ? new TileLayer(model.name) : new ObjectGroup(model.name);
  if (model.isTileLayer) layer.size = model.size;
  layer.opacity = model.opacity;
  layer.visible = model.visible;
  layer.offset = model.offset;
  layer.setProperties(model.properties());
  let index = 0;
  while (result.layerAt(index).id !== model.id) index++;
  map.insertLayerAt(index, layer);
  return layer;
}

/** Find the map's own tile for one of the result's, whose tile sets may be copies. */
function ownTile(map, result, tile) {
  const index = Array.from(result.tilesets).indexOf(tile.tileset);
  return map.tilesets[index].tile(tile.id);
}

function copyCells(map, result, layer, made, parts) {
  const edit = layer.edit();
  for (const part of parts) {
    forEachCell(part, (x, y) => {
      const tile = made.tileAt(x, y) && ownTile(map, result, made.tileAt(x, y));
      const flags = made.flagsAt(x, y);
      if (tile !== layer.tileAt(x, y) || flags !== layer.flagsAt(x, y)) {
        edit.setTile(x, y, tile, flags);
      }
    });
  }
  edit.apply();
}

function copyNewObjects(map, result, layer, made) {
  const added = Array.from(made.objects).slice(layer.objectCount);
  for (const model of added) {
    const object = new MapObject(model.name);
    object.tile = ownTile(map, result, model.tile);
    object.pos = model.pos;
    object.size = model.size;
    object.rotation = model.rotation;
    object.visible = model.visible;
    object.tileFlippedHorizontally = model.tileFlippedHorizontally;
    object.tileFlippedVertically = model.tileFlippedVertically;
    // Tiled 1.9 renamed an object's type to its class.
    if (model.className === undefined) object.type = model.type;
    else object.className = model.className;
    object.setProperties(model.properties());
    layer.addObject(object);
  }
}

/** Make the map like the result, which differs from it only within some boxes of cells. */
function copyChanges(map, result, parts) {
  const existing = new Map(layersOf(map).map((layer) => [layer.id, layer]));
  const addedTilesets = Array.from(result.tilesets).slice(map.tilesets.length);
  for (const tileset of addedTilesets) map.addTileset(tileset);
  const madeLayers = layersOf(result);
  for (const made of madeLayers) {
    const layer = existing.get(made.id) || addLayer(map, result, made);
    if (made.isTileLayer) copyCells(map, result, layer, made, parts);
    if (made.isObjectLayer) copyNewObjects(map, result, layer, made);
  }
}

function perform(name, map) {
  if (!map || !map.isTileMap || !map.fileName) throw new Error("Open a map and save it first.");
  const seed = Math.floor(Math.random() * 1e9);
  const stem = `${map.fileName}.tilery-${seed}`;
  const scratch = [`${stem}.tmx`, `${stem}.csv`, `${stem}-made.tmx`];
  const [copy, mask, output] = scratch;
  const format = tiled.mapFormat("tmx");
  try {
    const words = ["wang"].concat(ACTIONS[name](map, copy), `--seed=${seed}`, "-o", output);
    const failure = format.write(map, copy);
    if (failure) throw new Error(failure);

    const selection = Array.from(map.selectedArea.get().rects);
    const box = boxOf(map, copy);
    if (selection.length) {
      writeMask(mask, selection, box);
      words.push("--mask", mask);
    }
    tiled.log(`${name}: ${run(words)}`);
    const result = format.read(output);
    map.macro(name, () => copyChanges(map, result, selection.length ? selection : [box]));
  } finally {
    for (const path of scratch) {
      if (File.exists(path)) File.remove(path);
    }
  }
}

const NAMES = Object.keys(ACTIONS);
for (const name of NAMES) {
  const action = tiled.registerAction(`Tilery${name}`, () => {
    try {
      perform(name, tiled.activeAsset);
    } catch (error) {
      tiled.warn(`${name}: ${error.message}`);
      tiled.alert(error.message, name);
    }
  });
  action.text = `${name} with Tilery`;
}

tiled.extendMenu(
  "Map",
  [{ separator: true }].concat(NAMES.map((name) => ({ action: `Tilery${name}` }))),
);
