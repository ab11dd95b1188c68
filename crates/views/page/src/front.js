// The front end: tokens, trees and scopes.

import { Canvas } from "#canvas";
import { functions, load } from "#data";
import { choice, counted, make, note, scroller, table } from "#dom";
import { lineName, lineOf, locate, refresh } from "#link";

/** An outline opens until about this many nodes show. */
const OPEN_NODES = 400;

/** @param {Pane} pane */
export async function tokens(pane) {
  /** @type {{ tokens: Token[] }} */
  const { tokens } = await load(pane.part);
  /** @type {Token[][]} */
  const lines = [];
  for (const token of tokens) {
    const last = lines.at(-1);
    if (last && lineName(last[0].at) === lineName(token.at)) last.push(token);
    else lines.push([token]);
  }
  /** @param {Token} token */
  const chip = ({ text, kind, at, macro }) => {
    const element = make("span", macro ? "token expanded" : "token", text, make("small", "", kind));
    return locate(Object.assign(element, { title: macro ? `from the macro ${macro}` : "" }), at);
  };
  const rows = lines.map((line) => {
    const { at } = line[0];
    const cells = () => {
      const chips = make("div", "tokens");
      for (const token of line) chips.append(chip(token));
      return [at ? lineOf(at) : "", chips];
    };
    return { at: at && { ...at, column: 0 }, cells };
  });
  return [scroller(table("code numbered", [], rows))];
}

/** A tree as a nested list. A closed node's children are made when it opens. @param {TreeNode[]} nodes @param {number} root */
function outline(nodes, root) {
  let budget = OPEN_NODES;
  /** @param {number} index @returns {HTMLElement} */
  function branch(index) {
    const { label, type, at, children } = nodes[index];
    const text = locate(make("span", "label", label, type && make("span", "faint", ` : ${type}`)), at);
    if (children.length === 0) return make("div", "leaf", text);
    const element = make("details", "", make("summary", "", text));
    const grow = () => {
      budget -= children.length;
      for (const child of children) element.append(branch(child));
    };
    element.open = budget > 0;
    if (element.open) grow();
    element.ontoggle = () => {
      if (element.childElementCount > 1) return;
      budget = OPEN_NODES / 10;
      grow();
      refresh();
    };
    return element;
  }
  return make("div", "outline-tree", branch(root));
}

/** The branch of the root that holds a place. @param {TreeNode[]} nodes @param {Place} place */
function branchAt(nodes, place) {
  if (!place) return undefined;
  const index = nodes.findIndex(
    ({ at }, it) => it > 0 && at && lineOf(at) === lineOf(place) && at.column === place.column,
  );
  return nodes[0].children.findLast((child) => child <= index && /^function/i.test(nodes[child].label));
}

/** @param {Pane} pane */
export async function tree(pane) {
  /** @type {[{ nodes: TreeNode[] }, Drawing[]]} */
  const [{ nodes }, drawings] = await Promise.all([load(pane.part), load(`${pane.part}.svg`)]);
  if (nodes.length === 0) return [note("The tree is empty.")];
  const own = branchAt(nodes, functions.find((it) => it.name === pane.function)?.at);
  const root = own === undefined || pane.get("extent") === "file" ? 0 : own;
  const drawing = drawings.find((it) => it.root === String(root)) ?? drawings[0];
  const mode = pane.get("mode") ?? "drawing";
  const modes = [
    ["drawing", "Drawing"],
    ["outline", "Outline"],
  ];
  const extents = [
    ["function", "This function"],
    ["file", "Whole file"],
  ];
  const bar = make(
    "div",
    "bar",
    choice(modes, mode, (it) => pane.choose("mode", it)),
    own !== undefined && choice(extents, root === 0 ? "file" : "function", (it) => pane.choose("extent", it)),
  );
  if (mode === "outline") return [bar, scroller(outline(nodes, root))];
  const canvas = new Canvas({ ...drawing, note: drawing.note && `${drawing.note} The outline has them all.` });
  for (const id of canvas.nodes.keys()) canvas.locate(id, nodes[Number(id)].at);
  return [bar, canvas.element];
}

/** @param {Pane} pane */
export async function symbols(pane) {
  /** @type {{ scopes: Scope[] }} */
  const { scopes } = await load(pane.part);
  /** @type {number[]} */
  const depths = [];
  const rows = scopes.flatMap((scope) => {
    const depth = scope.parent === null ? 0 : depths[scope.parent] + 1;
    depths.push(depth);
    const indent = "│ ".repeat(Math.min(depth, 12));
    const where = scope.parent === null ? "" : lineName(scope.at);
    const heading = [indent + scope.title, where, counted(scope.symbols.length, "name"), "", ""];
    const names = scope.symbols.map(({ name, kind, type, storage, at, shadows }) => {
      return { at, cells: [`${indent}│ ${name}`, kind, type, storage, lineName(shadows)] };
    });
    return [{ at: scope.at, class: "heading", cells: heading }, ...names];
  });
  return [scroller(table("nested", ["name", "kind", "type", "storage", "shadows"], rows))];
}
