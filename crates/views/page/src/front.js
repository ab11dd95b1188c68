// The front end: tokens, trees and scopes.

import { Canvas } from "#canvas";
import { functions, load } from "#data";
import { choice, counted, make, note, scroller, table } from "#dom";
import { lineName, lineOf, locate, nearest, refresh, reveal } from "#link";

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

/** The nodes from `root` down to a node under it. They are numbered in preorder. @param {TreeNode[]} nodes @param {number} root @param {number} wanted */
function pathTo(nodes, root, wanted) {
  const path = [];
  /** @type {number | undefined} */
  let node = root;
  for (; node !== undefined; node = nodes[node].children.findLast((child) => child <= wanted)) path.push(node);
  return path;
}

/** A tree as a nested list. A closed node's children are made when it opens. @param {Pane} pane @param {TreeNode[]} nodes @param {number} root */
function outline(pane, nodes, root) {
  let budget = OPEN_NODES;
  /** Those that have been made. @type {Map<number, HTMLElement>} */
  const elements = new Map();

  /** @param {number} index */
  function open(index) {
    const element = elements.get(index);
    if (!(element instanceof HTMLDetailsElement)) return;
    element.open = true;
    if (element.childElementCount > 1) return;
    budget -= nodes[index].children.length;
    for (const child of nodes[index].children) element.append(branch(child));
  }

  /** @param {number[]} path */
  function openLater(path) {
    for (const index of path) {
      budget = index === path.at(-1) ? OPEN_NODES / 10 : 0;
      open(index);
    }
    refresh();
  }

  /** @param {number} index @returns {HTMLElement} */
  function branch(index) {
    const { label, type, at, children } = nodes[index];
    const text = locate(make("span", "label", label, type && make("span", "faint", ` : ${type}`)), at);
    const element = children.length === 0 ? make("div", "leaf", text) : make("details", "", make("summary", "", text));
    elements.set(index, element);
    if (budget > 0) open(index);
    element.ontoggle = () => element.childElementCount > 1 || openLater([index]);
    return element;
  }

  const element = make("div", "outline-tree", branch(root));
  const below = [...nodes.keys()].slice(root, (pathTo(nodes, root, nodes.length).at(-1) ?? root) + 1);
  pane.followLine((line) => {
    const node = nearest(below, (it) => [nodes[it].at], line);
    if (node === undefined || element.querySelector(".label:hover")) return;
    openLater(pathTo(nodes, root, node));
    reveal(elements.get(node)?.querySelector(".label"));
  });
  return element;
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
  const drawing = drawings.find((it) => it.pieces[0].ids[0] === String(root)) ?? drawings[0];
  const mode = pane.get("mode") === "outline" ? "outline" : "drawing";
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
  if (mode === "outline") return [bar, scroller(outline(pane, nodes, root))];
  const pieces = drawing.pieces.map((it) => ({ ...it, note: it.note && `${it.note} The outline has them all.` }));
  const canvas = new Canvas({ ...drawing, pieces });
  canvas.locate((id) => nodes[Number(id)].at);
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
