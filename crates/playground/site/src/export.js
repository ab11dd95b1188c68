// What is in view, as files: a drawing as SVG, and a table as CSV or Markdown.

import { make } from "limpide-page/dom";
import { complete } from "limpide-page/link";

/** What the page's style sheet gives to the parts of a drawing. */
const PAINT =
  `fill fill-opacity stroke stroke-width stroke-dasharray opacity visibility font-family font-size font-weight
  font-style text-anchor text-decoration-line white-space`.split(/\s+/);

/** @param {string} name @param {string} text @param {string} type */
export function download(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(make("a", ""), { href, download: name }).click();
  // The browser reads it some time after the click.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The drawing as it is at this step, with its colours written into it. @param {SVGElement} drawing */
export function svgOf(drawing) {
  const copy = /** @type {SVGElement} */ (drawing.cloneNode(true));
  const copies = [copy, ...copy.querySelectorAll("*")];
  for (const [index, original] of [drawing, ...drawing.querySelectorAll("*")].entries()) {
    const style = getComputedStyle(original);
    const declarations = PAINT.map((name) => `${name}:${style.getPropertyValue(name)}`);
    copies[index].setAttribute("style", declarations.join(";"));
  }
  for (const sheet of copy.querySelectorAll("style")) sheet.remove();
  copy.style.background = getComputedStyle(document.body).backgroundColor;
  return new XMLSerializer().serializeToString(copy);
}

/** The first row holds the headings, which may be empty. @param {HTMLTableElement} table */
function rowsOf(table) {
  for (const group of table.querySelectorAll(".deferred")) complete(group);
  // biome-ignore lint/performance/useDomNodeTextContent: only the layout puts a space between the lines of a cell.
  const textOf = (/** @type {HTMLElement} */ cell) => cell.innerText.replace(/\s+/g, " ").trim();
  const rows = [...table.rows].map((row) => [...row.cells].map(textOf));
  return table.tHead ? rows : [(rows[0] ?? []).map(() => ""), ...rows];
}

/** @param {HTMLTableElement} table */
export function csvOf(table) {
  // A spreadsheet would take these for formulas.
  const inert = (/** @type {string} */ cell) => (/^[=+\-@]/.test(cell) && Number.isNaN(+cell) ? `'${cell}` : cell);
  const quoted = (/** @type {string} */ cell) => `"${inert(cell).replaceAll('"', '""')}"`;
  const rows = rowsOf(table).slice(table.tHead ? 0 : 1);
  // Without the byte-order mark, Excel does not read UTF-8.
  return `\ufeff${rows.map((row) => `${row.map(quoted).join(",")}\r\n`).join("")}`;
}

/** @param {HTMLTableElement} table */
export function markdownOf(table) {
  const [headings, ...rows] = rowsOf(table).map((row) => row.map((it) => it.replace(/[\\`*_[\]<>|&~$#!]/g, "\\$&")));
  return [headings, headings.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |\n`).join("");
}
