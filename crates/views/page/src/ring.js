// An interference graph, drawn around an ellipse that fits a pane at the size of its text.
//
// Only so many webs fit. Any other is drawn in the middle while a step is about it.

import { svgElement } from "#dom";

const MOST_WEBS = 22;
const FIRST_RADII = { x: 195, y: 130 };
const CHARACTER_WIDTH = 7.9;
const LINE_HEIGHT = 15;
const LONGEST_NAME = 12;
const GAP = 4;
const BEND = 0.45;
const SAMPLES = 720;

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {Point & { web: Web, width: number, height: number }} Box */

/** Those with the most edges, in their own order. @param {Web[]} webs */
function busiest(webs) {
  const sorted = webs.toSorted((one, other) => other.neighbours.length - one.neighbours.length);
  const kept = new Set(sorted.slice(0, MOST_WEBS));
  return webs.filter((web) => kept.has(web));
}

/** @param {string} name */
const shortened = (name) => (name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name);

/** A box at the centre. @param {Web} web @param {string[]} lines @returns {Box} */
function boxOf(web, lines) {
  const width = CHARACTER_WIDTH * Math.max(2, ...lines.map((line) => line.length)) + 10;
  return { web, x: 0, y: 0, width, height: LINE_HEIGHT * lines.length + 6 };
}

/** @param {Box} one @param {Box} other */
const overlap = (one, other) =>
  2 * Math.abs(one.x - other.x) < one.width + other.width + GAP &&
  2 * Math.abs(one.y - other.y) < one.height + other.height + GAP;

/** Spreads boxes around an ellipse. Being flat, they crowd closer at its sides. @param {Box[]} boxes @param {Point} radii */
function spread(boxes, radii) {
  const flatness = Math.max(1.3, boxes.reduce((sum, it) => sum + it.width / it.height, 0) / boxes.length);
  const points = [];
  let length = 0;
  for (let index = 0; index < SAMPLES; index++) {
    const angle = (2 * Math.PI * index) / SAMPLES;
    points.push({ x: radii.x * Math.sin(angle), y: -radii.y * Math.cos(angle), length });
    length += Math.max(Math.abs(radii.x * Math.cos(angle)) / flatness, Math.abs(radii.y * Math.sin(angle)));
  }
  for (const [index, box] of boxes.entries()) {
    const point = points.findLast((it) => it.length <= (index * length) / boxes.length) ?? points[0];
    box.x = point.x;
    box.y = point.y;
  }
}

/** Grows the ellipse until no boxes overlap, and returns its radii. @param {Box[]} boxes */
function layOut(boxes) {
  for (let growth = 1; ; growth *= 1.03) {
    const radii = { x: FIRST_RADII.x * growth, y: FIRST_RADII.y * growth };
    spread(boxes, radii);
    if (!boxes.some((one, index) => boxes.slice(0, index).some((other) => overlap(one, other)))) return radii;
  }
}

/** @param {Box} from @param {Box} to @param {string} kind */
function edge(from, to, kind) {
  // It bends towards the centre, so that it passes behind no other box.
  const bend = `${(BEND * (from.x + to.x)) / 2},${(BEND * (from.y + to.y)) / 2}`;
  const line = svgElement("path", { class: "line", d: `M${from.x},${from.y} Q${bend} ${to.x},${to.y}` });
  return svgElement("g", { class: `edge ${kind}`, "data-from": from.web.name, "data-to": to.web.name }, line);
}

/** @param {Box} box @param {string[]} lines */
function node({ web, x, y, width, height }, lines) {
  const outline = svgElement("rect", { class: "outline", x: x - width / 2, y: y - height / 2, width, height, rx: 8 });
  const texts = lines.map((line, index) =>
    svgElement("text", { x, y: y + 4.5 + LINE_HEIGHT * (index - (lines.length - 1) / 2) }, line),
  );
  return svgElement("g", { class: "node", "data-id": web.name }, outline, ...texts);
}

/**
 * Lays out a graph. The result draws it, with one more web in the middle if that has no place in the ring.
 * @param {Web[]} webs @param {(web: Web) => string[]} details What stands under a web's name.
 * @returns {(guest?: Web) => Piece}
 */
export function ring(webs, details) {
  const linesOf = (/** @type {Web} */ web) => [shortened(web.name), ...details(web)];
  const residents = busiest(webs).map((web) => boxOf(web, linesOf(web)));
  const radii = layOut(residents);
  const width = Math.ceil(2 * Math.max(radii.x, ...residents.map((it) => Math.abs(it.x) + it.width / 2)) + 3 * GAP);
  const height = Math.ceil(2 * radii.y + residents[0].height + 3 * GAP);
  const viewBox = `${-width / 2} ${-height / 2} ${width} ${height}`;
  const summary = `The ${MOST_WEBS} of ${webs.length} with the most edges; any other appears in the middle.`;
  return (guest) => {
    const boxes = [...residents];
    if (guest && !boxes.some((it) => it.web === guest)) boxes.push(boxOf(guest, linesOf(guest)));
    const picture = svgElement("svg", { class: "drawing ring", width, height, viewBox });
    for (const [index, from] of boxes.entries()) {
      for (const to of boxes.slice(0, index)) {
        if (from.web.neighbours.includes(to.web.name)) picture.append(edge(from, to, ""));
        else if (from.web.moves.includes(to.web.name)) picture.append(edge(from, to, "move"));
      }
    }
    for (const box of boxes) picture.append(node(box, linesOf(box.web)));
    const note = webs.length > MOST_WEBS ? summary : null;
    return { ids: boxes.map((it) => it.web.name), svg: picture.outerHTML, note };
  };
}
