// Everything that comes from one place in the source lights up together.
//
// An element carries its place as `data-line` and `data-column`. Inlined code keeps the callee's places, so the
// remarks on inlining join a call's line to the lines of what it called.

import { functions, inlinedBy, remarks } from "#data";

const MARKS = ["on-line", "exact", "through"];

/** @typedef {{ line: string, column?: string }} Spot */

/** `12`, or `list.h:12`. @param {At} at */
export const lineOf = (at) => (at.file ? `${at.file}:${at.line}` : String(at.line));

/** @param {Place} at */
export const lineName = (at) => (!at ? "" : at.file ? lineOf(at) : `line ${at.line}`);

/** The lines that each function's code comes from. */
const linesOf = new Map(
  functions.map((it) => {
    const places = [it.at, ...it.blocks.flatMap((block) => block.positions)];
    return [it.name, new Set(places.flatMap((at) => (at ? [lineOf(at)] : [])))];
  }),
);

/** Each call that was inlined. */
const inlined = remarks.flatMap((remark) => {
  const callee = inlinedBy(remark);
  return callee && remark.at ? [{ line: lineOf(remark.at), caller: remark.function, callee }] : [];
});

/** The calls that were inlined into a function, directly or not. @param {typeof inlined} direct */
function withNested(direct) {
  const calls = new Set(direct);
  for (const { callee } of calls) for (const call of inlined) if (call.caller === callee) calls.add(call);
  return [...calls];
}

/** @param {string} name */
const callsIn = (name) => withNested(inlined.filter((call) => call.caller === name));

/** The function to show for a line: `current`, if it has that line's code. @param {string} line @param {string} current */
export function functionFor(line, current) {
  const owners = [current, ...callsIn(current).map((call) => call.callee)];
  if (owners.some((name) => linesOf.get(name)?.has(line))) return current;
  return functions.find((it) => linesOf.get(it.name)?.has(line))?.name ?? current;
}

/** The lines that inlining joins to a line of a function. @param {string} line @param {string} name */
function joined(line, name) {
  const calls = callsIn(name);
  const below = withNested(calls.filter((call) => call.line === line));
  const above = calls.filter((call) => withNested([call]).some(({ callee }) => linesOf.get(callee)?.has(line)));
  const bodies = below.flatMap(({ callee }) => [...(linesOf.get(callee) ?? [])]);
  return new Set([...bodies, ...above.map((call) => call.line)].filter((it) => it !== line));
}

/** @template {HTMLElement | SVGElement} E @param {E} element @param {Place} at */
export function locate(element, at) {
  if (at) Object.assign(element.dataset, { line: lineOf(at), column: at.column });
  return element;
}

/** @param {EventTarget | null} target @returns {Spot | null} */
export function spotOf(target) {
  const element = target instanceof Element ? target.closest("[data-line]") : null;
  const line = element?.getAttribute("data-line");
  return line ? { line, column: element?.getAttribute("data-column") ?? undefined } : null;
}

/** @type {Spot | null} */
let lit = null;
let litFunction = "";
let isStale = false;

/** @param {Spot | null} spot @param {string} name The chosen function. */
export function light(spot, name) {
  [lit, litFunction] = [spot, name];
  refresh();
}

/** Lights new elements too, once the present work is done. */
export function refresh() {
  if (isStale) return;
  isStale = true;
  queueMicrotask(() => {
    isStale = false;
    for (const element of document.querySelectorAll(".on-line, .through")) element.classList.remove(...MARKS);
    if (!lit) return;
    const others = joined(lit.line, litFunction);
    for (const element of document.querySelectorAll("[data-line]")) {
      const line = element.getAttribute("data-line") ?? "";
      if (others.has(line)) element.classList.add("through");
      if (line !== lit.line) continue;
      element.classList.add("on-line");
      element.classList.toggle("exact", element.getAttribute("data-column") === lit.column);
    }
  });
}

/** @type {WeakMap<Element, { rows: Row[], complete: () => void }>} */
const deferred = new WeakMap();

const watcher = new IntersectionObserver((entries) => {
  for (const entry of entries) if (entry.isIntersecting) complete(entry.target);
});

/** @param {Element} group */
function complete(group) {
  watcher.unobserve(group);
  group.classList.remove("deferred");
  deferred.get(group)?.complete();
  deferred.delete(group);
}

/** Makes rows when they come into view or are looked for. @param {Element} group @param {Row[]} rows @param {() => void} make */
export function defer(group, rows, make) {
  group.classList.add("deferred");
  deferred.set(group, { rows, complete: make });
  watcher.observe(group);
}

/** Scrolls or pans to an element, unless it can be seen. @param {Element | null | undefined} element */
export function reveal(element) {
  if (!element?.isConnected) return;
  if (element instanceof SVGElement) return void element.dispatchEvent(new Event("reveal", { bubbles: true }));
  const frame = element.closest(".scroller");
  if (!frame) return;
  const [inner, outer] = [element.getBoundingClientRect(), frame.getBoundingClientRect()];
  if (inner.top < outer.top + inner.height || inner.bottom > outer.bottom) {
    frame.scrollTop += inner.top - outer.top - outer.height / 4;
  }
}

/**
 * Brings a line's first element into view, in each list and drawing of `root`.
 * @param {Element} root @param {string} line @param {Element} [origin] The one that holds this stays as it is.
 */
export function revealLine(root, line, origin) {
  for (const frame of root.querySelectorAll(".scroller, .canvas")) {
    if (origin && frame.contains(origin)) continue;
    /** @param {string} wanted */
    const first = (wanted) => {
      const holds = (/** @type {Element} */ it) => deferred.get(it)?.rows.some(({ at }) => at && lineOf(at) === wanted);
      const group = [...frame.querySelectorAll(".deferred")].find(holds);
      if (group) complete(group);
      return frame.querySelector(`[data-line="${CSS.escape(wanted)}"]`);
    };
    const nearest = (/** @type {Element | null} */ found, /** @type {string} */ other) => found ?? first(other);
    reveal(first(line) ?? [...joined(line, litFunction)].reduce(nearest, null));
  }
}
