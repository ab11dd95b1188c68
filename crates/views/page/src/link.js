// Everything that comes from one place in the source lights up together.
//
// An element carries its place as `data-line` and `data-column`. Inlined code keeps the callee's places, so the
// remarks on inlining join a call's line to the lines of what it called.

import { derived, functions, inlinedBy, remarks } from "#data";

/** The room that the headings of a table take, in pixels. */
const HEADINGS = 26;
const MARKS = ["on-line", "exact", "through"];

/** @typedef {{ line: string, column?: string }} Spot */

/** `12`, or `list.h:12`. @param {At} at */
export const lineOf = (at) => (at.file ? `${at.file}:${at.line}` : String(at.line));

/** @param {Place} at */
export const lineName = (at) => (!at ? "" : at.file ? lineOf(at) : `line ${at.line}`);

/** The lines that each function's code comes from. */
const linesOf = derived(
  () =>
    new Map(
      functions.map((it) => {
        const places = [it.at, ...it.blocks.flatMap((block) => block.positions)];
        return [it.name, new Set(places.flatMap((at) => (at ? [lineOf(at)] : [])))];
      }),
    ),
);

/** Each call that was inlined. */
const inlined = derived(() =>
  remarks.flatMap((remark) => {
    const callee = inlinedBy(remark);
    return callee && remark.at ? [{ line: lineOf(remark.at), caller: remark.function, callee }] : [];
  }),
);

/** The calls that were inlined into a function, directly or not. @param {ReturnType<typeof inlined>} direct */
function withNested(direct) {
  const calls = new Set(direct);
  for (const { callee } of calls) for (const call of inlined()) if (call.caller === callee) calls.add(call);
  return [...calls];
}

/** @param {string} name */
const callsIn = (name) => withNested(inlined().filter((call) => call.caller === name));

/** Whether a function has a line's code from a call that it inlined. @param {string} name @param {string} line */
export const holdsInlined = (name, line) =>
  callsIn(name).some(({ callee }) => callee === functionAt(line, callee) && spans(callee, line));

/** @param {string} line */
const fileOf = (line) => line.replace(/:?\d+$/, "");
/** @param {string} line */
const numberOf = (line) => Number(line.match(/\d+$/));

/** Whether a line lies between the first and the last of a function. @param {string} name @param {string} line */
function spans(name, line) {
  const numbers = [...(linesOf().get(name) ?? [])].filter((it) => fileOf(it) === fileOf(line)).map(numberOf);
  return numbers.some((it) => it <= numberOf(line)) && numbers.some((it) => it >= numberOf(line));
}

/** The function that a line is written in; `current` if it is one of several, or there is none. @param {string} line @param {string} current */
export function functionAt(line, current) {
  const names = [current, ...linesOf().keys()];
  // A nested function comes after the one around it.
  return names.find((it) => linesOf().get(it)?.has(line)) ?? names.findLast((it) => spans(it, line)) ?? current;
}

/** Of some things with places, the one at a line, or else the nearest before it. @template T @param {T[]} all @param {(it: T) => Place[]} placesOf @param {string} line */
export function nearest(all, placesOf, line) {
  let best;
  let bestNumber = 0;
  for (const it of all) {
    for (const at of placesOf(it)) {
      if (!at || (at.file ?? "") !== fileOf(line) || at.line <= bestNumber || at.line > numberOf(line)) continue;
      best = it;
      bestNumber = at.line;
    }
  }
  return best;
}

/** The lines that inlining joins to a line of a function. @param {string} line @param {string} name */
function joined(line, name) {
  const calls = callsIn(name);
  const below = withNested(calls.filter((call) => call.line === line));
  const above = calls.filter((call) => withNested([call]).some(({ callee }) => linesOf().get(callee)?.has(line)));
  const bodies = below.flatMap(({ callee }) => [...(linesOf().get(callee) ?? [])]);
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

/** Makes the rows of a group, if they were put off. @param {Element} group */
export function complete(group) {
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
  const inner = element.getBoundingClientRect();
  const outer = frame.getBoundingClientRect();
  // A table's headings may lie over the first row.
  if (inner.top < outer.top + HEADINGS || inner.bottom > outer.top + frame.clientHeight) {
    frame.scrollTop +=
      inner.top - outer.top - Math.max(HEADINGS, Math.min(outer.height / 4, outer.height - inner.height));
  }
  const isAside = inner.left < outer.left + HEADINGS || inner.right > outer.left + frame.clientWidth;
  if (isAside && inner.width < frame.clientWidth) {
    frame.scrollLeft += inner.left - outer.left - (frame.clientWidth - inner.width) / 2;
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
    const orElse = (/** @type {Element | null} */ found, /** @type {string} */ other) => found ?? first(other);
    reveal(first(line) ?? [...joined(line, litFunction)].reduce(orElse, null));
  }
}
