// The parts of the page's data, which the views load when they need them.

/** The function that holds code written outside any. */
const FRAGMENT = "__fragment";

/** @type {Parts} */
let parts;
/** @type {About} */
export let about;
/** The functions as they were written. @type {Named<Code>[]} */
export let functions = [];
/** @type {Remarks["remarks"]} */
export let remarks = [];

/** From now on the views show these parts. @param {Parts} opened */
export async function open(opened) {
  /** @template T @param {string} part @returns {Promise<T | undefined>} */
  const optional = async (part) => (opened.has(part) ? /** @type {T} */ (await opened.load(part)) : undefined);
  /** @type {Functions<Code> | undefined} */
  const code = await optional("tac");
  /** @type {Remarks | undefined} */
  const decisions = await optional("remarks");
  about = /** @type {About} */ (await opened.load("about"));
  functions = code?.functions ?? [];
  remarks = decisions?.remarks ?? [];
  parts = opened;
}

/** @param {string} part */
export const has = (part) => parts.has(part);

/** @template T @param {string} part */
export const load = (part) => /** @type {Promise<T>} */ (parts.load(part));

/** Something that is computed once for the parts that are open. @template T @param {() => T} compute */
export function derived(compute) {
  /** @type {WeakMap<Parts, T>} */
  const known = new WeakMap();
  return () => {
    if (!known.has(parts)) known.set(parts, compute());
    return /** @type {T} */ (known.get(parts));
  };
}

/** A part could not be made after all. The message says why. */
export class Absent extends Error {}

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

/** The function that a remark says was inlined. @param {Decision} remark */
export const inlinedBy = (remark) => remark.message.match(/^inlined '([^']*)'/)?.[1];
