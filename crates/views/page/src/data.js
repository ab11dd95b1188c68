// The parts of the page's data, each unpacked when it is first needed.

/** The function that holds code written outside any. */
const FRAGMENT = "__fragment";

/** @type {Map<string, Promise<unknown>>} */
const unpacked = new Map();

/** @param {string} part */
export const has = (part) => document.getElementById(`part:${part}`) !== null;

/** @param {string} part @returns {Promise<unknown>} */
function unpack(part) {
  const element = document.getElementById(`part:${part}`);
  if (element?.dataset.same) return load(element.dataset.same);
  const packed = atob(element?.textContent ?? "");
  const bytes = new Uint8Array(packed.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = packed.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** @template T @param {string} part @returns {Promise<T>} */
export function load(part) {
  if (!unpacked.has(part)) unpacked.set(part, unpack(part));
  return /** @type {Promise<T>} */ (unpacked.get(part));
}

/** @type {About} */
export const about = await load("about");

/** A stage has nothing for the chosen function. */
export class NoCode extends Error {}

/** What a stage says of the chosen function. @template T @param {Pane} pane @returns {Promise<Named<T>>} */
export async function chosen(pane, part = pane.part) {
  /** @type {Functions<T>} */
  const { functions } = await load(part);
  const found = functions.find((it) => it.name === pane.function);
  if (!found) throw new NoCode();
  return found;
}

/** What the whole stage wants a reader to know first. @param {Pane} pane */
export const stageNote = async (pane) => /** @type {{ note?: string }} */ (await load(pane.part)).note;

/** The drawings of the chosen function. @param {Pane} pane */
export async function drawings(pane, part = pane.part) {
  /** @type {Drawing[]} */
  const all = await load(`${part}.svg`);
  const title = `function ${pane.function}`;
  if (pane.function === FRAGMENT) return all.filter((it) => !it.title.startsWith("function "));
  return all.filter((it) => it.title === title || it.title.startsWith(`${title}, `));
}

/** @param {string} name */
export const functionTitle = (name) => (name === FRAGMENT ? "(top level)" : name);

/** The functions as they were written. @type {Named<Code>[]} */
export const functions = has("tac") ? /** @type {Functions<Code>} */ (await load("tac")).functions : [];

/** @type {Remarks["remarks"]} */
export const remarks = has("remarks") ? /** @type {Remarks} */ (await load("remarks")).remarks : [];

/** The function that a remark says was inlined. @param {Decision} remark */
export const inlinedBy = (remark) => remark.message.match(/^inlined '([^']*)'/)?.[1];
