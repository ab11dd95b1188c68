// Building elements. Every string becomes a text node, never markup.

import { complete, defer, locate, refresh } from "#link";
import * as state from "#state";

/** A long table makes its rows in groups of this many, as they come into view. */
const GROUP = 100;
const EAGER_GROUPS = 3;

/** @param {Child[]} children */
const present = (children) => children.filter((child) => typeof child === "string" || child instanceof Node);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} classes @param {Child[]} children
 */
export function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  element.append(...present(children));
  return element;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {Child[]} children */
export function svgElement(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...present(children));
  return element;
}

/** @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  refresh();
}

/** @param {string} label @param {string} title @param {() => void} action */
export function button(label, title, action) {
  return Object.assign(make("button", "", label), { type: "button", title, onclick: action });
}

/** A link to another view. @param {Child} label @param {Settings} changes */
export function link(label, changes) {
  const element = Object.assign(make("a", "", label), { href: state.address(changes) });
  // The rest of the address may have changed by the time that the link is copied, or opened in another tab.
  for (const event of ["pointerenter", "pointerdown", "focus"]) {
    element.addEventListener(event, () => Object.assign(element, { href: state.address(changes) }));
  }
  element.onclick = (event) => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    state.go(changes);
  };
  return element;
}

/**
 * A drop-down list.
 * @param {string} label @param {string[][]} options Values and their titles.
 * @param {string} current @param {(value: string) => void} action
 */
export function menu(label, options, current, action) {
  const select = make("select", "");
  for (const [value, title] of options) select.add(new Option(title, value, false, value === current));
  select.onchange = () => action(select.value);
  return make("label", "menu", label, select);
}

/**
 * A row of buttons, of which one is pressed.
 * @param {string[][]} options Values and their titles.
 * @param {string} current @param {(value: string) => void} action
 */
export function choice(options, current, action) {
  const buttons = options.map(([value, title]) =>
    Object.assign(
      button(title, "", () => action(value)),
      { ariaPressed: String(value === current) },
    ),
  );
  return make("div", "choice", ...buttons);
}

/** @param {string | null | undefined} text */
export const note = (text) => (text ? make("p", "note", text) : null);

/** @param {Child[]} children */
export const scroller = (...children) => make("div", "scroller", ...children);

/** Side by side if there is room. @param {Child[]} children */
export const split = (...children) => make("div", "split", ...children);

/** @param {string[]} members */
export const braced = (members) => `{${members.join(", ")}}`;

/** @param {string[]} items */
export const listed = (items) => items.join(", ") || "–";

/** @param {number} count @param {string} noun */
export const counted = (count, noun, plural = `${noun}s`) => `${count} ${count === 1 ? noun : plural}`;

/** @param {Row} row */
function makeRow({ at, cells, class: classes }) {
  const made = (typeof cells === "function" ? cells() : cells).map((cell) => make("td", "", cell));
  return locate(make("tr", classes ?? "", ...made), at);
}

/**
 * A table of any length, which costs only what is looked at.
 * @param {string} classes @param {string[]} headings @param {Row[]} rows
 */
export function table(classes, headings, rows) {
  const element = make("table", classes);
  if (headings.length > 0)
    element.append(make("thead", "", make("tr", "", ...headings.map((it) => make("th", "", it)))));
  for (let first = 0; first < rows.length; first += GROUP) {
    const group = rows.slice(first, first + GROUP);
    const body = element.appendChild(make("tbody", ""));
    const makeRows = () => fill(body, ...group.map(makeRow));
    if (first < EAGER_GROUPS * GROUP) makeRows();
    else {
      const space = body.appendChild(make("tr", "", make("td", "")));
      space.style.height = `${1.5 * group.length}em`;
      defer(body, group, makeRows);
    }
  }
  return element;
}

/** A row of such a table, which is made now if it was not yet. @param {HTMLTableElement} element @param {number} index */
export function rowAt(element, index) {
  const body = element.tBodies[Math.floor(index / GROUP)];
  if (body) complete(body);
  return body?.rows[index % GROUP];
}
