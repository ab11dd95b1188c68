// A parser's run over an input, and the derivations of the tree that it builds.

import { Canvas } from "#canvas";
import { load } from "#data";
import { choice, counted, fill, make, menu, note, scroller, table } from "#dom";
import { chart } from "#earley";
import { finder, flagged, isTopDown, outcomeOf } from "#grammar";
import { grid, lightCells } from "#grid";
import { reveal } from "#link";
import { stepper } from "#stepper";

/** How many of the steps so far stay listed. */
const SHOWN_STEPS = 200;

/** A tree's nodes, each before its children. @param {ParseNode[]} tree @param {"leftmost" | "rightmost"} first */
function preorder(tree, first) {
  const visits = [];
  for (const pending = [0]; pending.length > 0; ) {
    const node = pending.pop() ?? 0;
    visits.push(node);
    pending.push(...(first === "leftmost" ? tree[node].children.toReversed() : tree[node].children));
  }
  return visits;
}

/** The step that builds each node: they come in preorder from the top, and in postorder from the bottom. @param {Pane} pane @param {ParserRun} run */
function buildingOrder(pane, { steps, tree }) {
  /** @type {Map<string, number>} */
  const order = new Map();
  if (tree.length === 0) return order;
  let step = 0;
  for (const node of isTopDown(pane) ? preorder(tree, "leftmost") : preorder(tree, "rightmost").reverse()) {
    // The leaf of an empty rule comes with the rule's own node.
    if (tree[node].symbol === "ε") order.set(String(node), isTopDown(pane) ? step - 1 : step);
    else order.set(String(node), Math.min(step++, steps.length));
  }
  return order;
}

/** The cell that decides a step, and after a reduction the one that says where to go. @param {Pane} pane @param {ParseStep[]} steps @param {number} index */
function cellsOf(pane, steps, index) {
  const { row, input, action } = steps[index];
  if (row === null) return [];
  const lookahead = Number(pane.part.match(/\.ll(\d+)/)?.[1] ?? 1);
  const cells = [{ row, symbol: input.slice(0, lookahead).join(" ") }];
  const after = steps[index + 1]?.stack;
  if (action.startsWith("reduce") && after) cells.push({ row: Number(after.at(-3)), symbol: after.at(-2) ?? "" });
  return cells;
}

/** @param {Pane} pane */
export async function parse(pane) {
  /** @type {[ParserRun, Drawing[]]} */
  const [run, [drawing]] = await Promise.all([load(pane.part), load(`${pane.part}.svg`)]);
  if (run.chart) return chart(pane, run, run.chart);
  const { steps } = run;
  const find = await finder();
  const trace = scroller();
  const outcome = outcomeOf(run);
  const canvas = drawing && new Canvas(drawing, "Faded: not yet built.");
  const order = buildingOrder(pane, run);
  const controls = stepper(pane, steps.length, 0, (count) => {
    const current = steps[count];
    const last = Math.min(count, steps.length - 1);
    const rows = steps.slice(Math.max(0, last + 1 - SHOWN_STEPS), last + 1).map((step) => {
      const { stack, input, action, is_guess } = step;
      const cells = [stack.join(" "), input.join(" "), is_guess ? flagged(`${action} (conflict)`) : action];
      return { at: find(action.replace(/^\w+ /, "")), class: step === steps[last] ? "current" : "", cells };
    });
    fill(trace, table("trace", ["stack", "input", "action"], rows));
    outcome.show(!current || current.action === "error");
    trace.scrollTop = trace.scrollHeight;
    lightCells(cellsOf(pane, steps, last));
    canvas?.fade((id) => current !== undefined && (order.get(id) ?? 0) > count);
    canvas?.focus([...order.keys()].findLast((id) => order.get(id) === count));
    if (current) return `With ${current.input[0] ?? "the end"} next: ${current.action}.`;
    const skipped = run.step_count - steps.length;
    return (skipped > 0 ? `After ${counted(skipped, "more step")}: ` : "") + outcome.caption;
  });
  const ownTable = !pane.isShown("table") && (await grid(pane));
  return [controls.element, outcome.element, make("div", "split parsing", trace, ownTable, canvas?.element)];
}

/** @param {SententialForm} form */
const formOf = ({ symbols, next }) =>
  make("span", "", ...symbols.flatMap((it, index) => [index === next ? make("u", "", it) : it, " "]));

/** @param {Pane} pane */
export async function derivation(pane) {
  const runPart = pane.part.replace(/^\w+/, "parse");
  /** @type {[Derivations[], ParserRun, Drawing[]]} */
  const [all, run, drawings] = await Promise.all([load(pane.part), load(runPart), load(`${runPart}.svg`)]);
  if (all.length === 0) return [note("This method rejects the input, so it gives no derivation.")];
  const number = all[Number(pane.get("tree"))] ? Number(pane.get("tree")) : 0;
  const order = pane.get("order") === "rightmost" ? "rightmost" : "leftmost";
  const { forms, step_count: total } = all[number][order];
  const tree = [run.tree, ...(run.other_trees ?? [])][number];
  const replaced = preorder(tree, order).filter((node) => tree[node].children.length > 0);
  const appears = new Map(replaced.flatMap((node, step) => tree[node].children.map((it) => [String(it), step + 1])));
  const find = await finder();
  const list = scroller();
  const canvas = new Canvas(drawings[number], "Faded: not yet derived.");
  const last = forms.length - 1;
  const controls = stepper(pane, last, last, (count) => {
    const rows = forms.slice(Math.max(0, count + 1 - SHOWN_STEPS), count + 1).map((form) => ({
      at: find(form.rule ?? ""),
      class: form === forms[count] ? "current" : "",
      cells: [form.rule ? "⇒" : "", formOf(form), form.rule],
    }));
    fill(list, table("trace", ["", "sentential form", "by the rule"], rows));
    reveal(list.querySelector(".current"));
    canvas.fade((id) => (appears.get(id) ?? 0) > count);
    canvas.focus(replaced[count]?.toString());
    const { symbols, next } = forms[count];
    if (count < last) return `The ${order} non-terminal is ${symbols[next ?? 0]}: use ${forms[count + 1].rule}.`;
    if (total > last) return `The page leaves out ${counted(total - last, "more step")}.`;
    return `Only terminals are left, after ${counted(total, "step")}. Press Start to replay the derivation.`;
  });
  const orders = [
    ["leftmost", "Leftmost"],
    ["rightmost", "Rightmost"],
  ];
  const numbers = all.map((_, index) => [String(index), String(index + 1)]);
  const bar = make(
    "div",
    "bar",
    choice(orders, order, (it) => pane.choose("order", it)),
    all.length > 1 && menu("Tree", numbers, String(number), (it) => pane.choose("tree", it)),
  );
  return [bar, controls.element, make("div", "split", list, canvas.element)];
}
