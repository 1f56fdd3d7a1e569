// The page's HTTP requests. Every reply is a *packet*: JSON whose arrays follow it as bytes, as
// wire.py describes. A request that the server turns down throws a `Refusal`.

/** @import { Action, Arguments, Field, Fields, RefusalReply, Replies, Status } from "./replies.js" */
/** @import { Kind } from "./reports.js" */

/**
 * The SHA-256 hashes of dropped files, by the files' names.
 * @typedef {Record<string, string>} Hashes
 */

const ARRAY_TYPES = {
  uint8: Uint8Array,
  int32: Int32Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
};
/** A packet begins with the length of its JSON, in this many bytes. */
const HEADER_BYTES = 4;
const MAX_CACHED_FILES = 500;
export const NOT_ANSWERING = "Tilery is not answering; start it again with: tilery explore";
/** What stands for two files of the same name. uploads.py refuses whatever would read it. */
const NAME_CLASH = new Blob(["two files have this name"]);

/** What the server would not do, with a message for the user. */
export class Refusal extends Error {
  constructor(/** @type {RefusalReply} */ { error, field = null, missing = null }) {
    super(error);
    /** The names of dropped files that the server does not hold. */
    this.missing = missing;
    /** The recipe's field that is at fault, if the server could tell. */
    this.field = missing ? "files" : field;
  }
}

/** Return a caught error if it is a refusal. Anything else is a bug, and is thrown again. */
export function asRefusal(/** @type {unknown} */ error) {
  if (error instanceof Refusal) return error;
  throw error;
}

/** Whether an error only says that the page itself cancelled a request. */
export function isAbort(/** @type {unknown} */ error) {
  return error instanceof Error && error.name === "AbortError";
}

/** Ask whether the server is still compiling its kernels. */
export async function fetchStatus() {
  return /** @type {Status} */ (await call("status"));
}

/** Ask for the help, default and choices of each field of a kind of recipe. */
export async function fetchFields(/** @type {Kind} */ kind) {
  const reply = /** @type {{fields: Record<string, Field>}} */ (await call(`fields/${kind}`));
  return reply.fields;
}

/**
 * Ask for an action on a recipe. If the server has lost a dropped file, send that again and retry.
 * @template {Kind} K
 * @template {Action} A
 * @param {A} action
 * @param {{recipe: Fields, arguments?: Arguments, files: Hashes}} request
 * @param {AbortSignal} [signal]
 */
export async function act(action, request, signal) {
  const options = { method: "POST", body: JSON.stringify(request), signal };
  const post = async () => /** @type {Replies<K>[A]} */ (await call(action, options));
  try {
    return await post();
  } catch (error) {
    const refusal = asRefusal(error);
    if (!refusal.missing) throw refusal;
    const cache = await fileCache();
    for (const name of refusal.missing) {
      const cached = await cache.match(request.files[name]);
      if (!cached) throw refusal;
      await sendFile(await cached.blob());
    }
    return post();
  }
}

/**
 * Send files to the server, keep copies in the browser, and return their hashes.
 * @param {File[]} files
 * @param {boolean} [areNamed] Whether one may name another. Then of two that share a name, as in
 *   different folders, neither may be taken for the other.
 */
export async function upload(files, areNamed = false) {
  /** @type {Hashes} */
  const hashes = {};
  const cache = await fileCache();
  for (const file of files) {
    const hash = await sendFile(file);
    const clashes = areNamed && Object.hasOwn(hashes, file.name) && hashes[file.name] !== hash;
    hashes[file.name] = clashes ? await sendFile(NAME_CLASH) : hash;
    await cache.put(hashes[file.name], new Response(clashes ? NAME_CLASH : file));
  }
  const oldest = (await cache.keys()).slice(0, -MAX_CACHED_FILES);
  for (const key of oldest) await cache.delete(key);
  return hashes;
}

/** The browser keeps dropped files too, so that a link outlives the server that it was made with. */
function fileCache() {
  return caches.open("dropped");
}

async function sendFile(/** @type {Blob} */ body) {
  const reply = /** @type {{sha256: string}} */ (await call("upload", { method: "POST", body }));
  return reply.sha256;
}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
async function call(path, options) {
  let response;
  let packet;
  try {
    response = await fetch(`api/${path}`, options);
    packet = unpack(await response.arrayBuffer());
  } catch (error) {
    if (isAbort(error)) throw error;
    throw new Refusal({
      error: response ? "Tilery failed at that; its terminal says why" : NOT_ANSWERING,
    });
  }
  if (!response.ok) throw new Refusal(/** @type {RefusalReply} */ (packet));
  return packet;
}

/**
 * Read a packet. Its arrays become typed arrays over the same buffer, so nothing is copied.
 * @param {ArrayBuffer} buffer
 * @returns {unknown}
 */
function unpack(buffer) {
  const jsonBytes = new DataView(buffer).getUint32(0, true);
  const json = new TextDecoder().decode(new Uint8Array(buffer, HEADER_BYTES, jsonBytes));
  const arraysStart = HEADER_BYTES + jsonBytes;

  /**
   * @param {string} _key
   * @param {{array?: keyof ARRAY_TYPES, start: number, length: number} | null} value
   */
  function reviveArray(_key, value) {
    if (!value?.array) return value;
    return new ARRAY_TYPES[value.array](buffer, arraysStart + value.start, value.length);
  }
  return JSON.parse(json, reviveArray);
}
