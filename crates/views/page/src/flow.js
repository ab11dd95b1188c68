// Control flow and dataflow.

import { Canvas } from "#canvas";
import { chosen, drawings } from "#data";
import { braced, counted, fill, listed, make, note, rowAt, scroller, split, table } from "#dom";
import { lineName, nearest, reveal } from "#link";
import { stepper } from "#stepper";

const FLOW_LEGEND = "Dashed: a back edge. ↻ for each loop around a block.";
const CHARACTER_WIDTH = 7.3;
/** A longer set is cut in a table, and opens on a click. */
const LONGEST_SET = 24;

/** @param {Block} block */
const start = (block) => block.positions.find(Boolean);

/** @param {string[][]} edges */
const arrows = (edges) => listed(edges.map((edge) => edge.join(" → ")));

/** A drawing of the blocks, with loops and back edges marked. @param {Pane} pane @param {string} part */
export async function flowGraph(pane, part, firstInstruction = 0) {
  /** @type {[{ blocks: Block[] }, Loops, Drawing[]]} */
  const [{ blocks }, { loops }, [drawing]] = await Promise.all([
    chosen(pane, part),
    chosen(pane, pane.sibling("loops")),
    drawings(pane, part),
  ]);
  const canvas = new Canvas(drawing, FLOW_LEGEND);
  const byLabel = new Map(blocks.map((it) => [it.label, it]));
  canvas.locateRows((label, row) => byLabel.get(label)?.positions[row - firstInstruction]);
  canvas.apply("loops", () => {
    for (const label of loops.flatMap((loop) => loop.blocks)) {
      canvas.nodes.get(label)?.classList.add("in-loop");
      canvas.nodes.get(label)?.querySelector(".heading")?.append(" ↻");
    }
  });
  pane.followLine((line) => {
    const isDrawn = (/** @type {string} */ label) => canvas.nodes.get(label)?.classList.contains("stub") === false;
    // Of the blocks that share a line, one that is drawn already comes first.
    const candidates = [...blocks.filter((it) => isDrawn(it.label)), ...blocks];
    const block = nearest(candidates, (it) => it.positions, line);
    if (block && !isDrawn(block.label)) canvas.goTo(block.label);
  });
  canvas.markEdges("back", (from, to) => loops.some((loop) => loop.header === to && loop.latches.includes(from)));
  return canvas;
}

/** @param {Pane} pane */
export async function cfg(pane) {
  /** @type {{ blocks: BasicBlock[] }} */
  const { blocks } = await chosen(pane);
  const rows = blocks.map((block) => {
    const edges = block.edges.map(
      ({ to, when, back }) => `${to}${when === null ? "" : ` if ${when}`}${back ? " (back)" : ""}`,
    );
    const leader = block.reachable ? block.leader : [...block.leader, "unreachable"];
    return { at: start(block), cells: [block.label, listed(leader), listed(block.exits ? [...edges, "exit"] : edges)] };
  });
  const canvas = await flowGraph(pane, pane.part);
  return [split(canvas.element, scroller(table("", ["block", "starts because", "goes to"], rows)))];
}

/** @param {"dominator" | "post-dominator"} noun @returns {Stage["view"]} */
export const dominators = (noun) => async (pane) => {
  /** @type {Dominators} */
  const { blocks, unreachable, steps = [], more_steps: unlisted, note: abridged } = await chosen(pane);
  const isForward = noun === "dominator";
  const tree = new Canvas((await drawings(pane))[0], `Each block is under its immediate ${noun}.`);
  const places = new Map(blocks.map((it) => [it.label, it.at]));
  tree.locate((label) => places.get(label));
  pane.followLine((line) => tree.goTo(nearest(blocks, (it) => [it.at], line)?.label));
  const [names] = await drawings(pane, `${pane.sibling("cfg")}.names`);
  const graph = new Canvas(names, `Filled: the ${noun}s of the block, so far.`);
  graph.locate((label) => places.get(label));
  const body = scroller();
  const controls = stepper(pane, steps.length + 1, steps.length + 1, (count) => {
    const current = steps[count - 1];
    const isDone = count > steps.length;
    tree.element.hidden = !isDone;
    graph.element.hidden = isDone;
    if (isDone) {
      const rows = blocks.map(({ label, at, idom, frontier }) => ({
        at,
        cells: [label, idom ?? "–", listed(frontier)],
      }));
      const stranded = `${isForward ? "Unreachable" : "These never reach the exit"}: ${listed(unreachable)}.`;
      const headings = ["block", `immediate ${noun}`, isForward ? "frontier" : "control dependent on"];
      fill(body, table("", headings, rows), unreachable.length > 0 && note(stranded));
      return fixedPoint(unlisted);
    }
    const known = new Map(steps.slice(0, count).map((it) => [it.block, isForward ? it.out : it.in]));
    // The root of the post-dominators is no block.
    const rows = blocks.slice(isForward ? 0 : 1).map(({ label, at }) => {
      return { at, class: label === current?.block ? "current" : "", cells: () => [label, set(known.get(label))] };
    });
    showRows(body, ["block", `${noun}s`], rows);
    graph.focus(current?.block);
    graph.mark("active", (label) => known.get(current?.block)?.includes(label) ?? false);
    return current ? visitCaption(current) : `Until it is visited, a block may have any block as a ${noun}.`;
  });
  return [note(abridged), controls.element, split(tree.element, graph.element, body)];
};

/** Fills an element with a table, and scrolls to its current row. @param {Element} body @param {string[]} headings @param {Row[]} rows */
function showRows(body, headings, rows) {
  const made = table("", headings, rows);
  fill(body, made);
  reveal(
    rowAt(
      made,
      rows.findIndex((it) => it.class === "current"),
    ),
  );
}

/** @param {number | undefined} unlisted */
function fixedPoint(unlisted) {
  const skipped = unlisted ? `, after ${counted(unlisted, "more step")} that the page leaves out` : "";
  return `The fixed point${skipped}. Press Start to replay the worklist.`;
}

/** @param {Visit} visit */
function visitCaption({ block, changed, worklist }) {
  const outcome = changed ? "its result changed, so the blocks that read it are queued" : "nothing changed";
  const queue = worklist.slice(0, LONGEST_SET).join(", ") + (worklist.length > LONGEST_SET ? ", …" : "");
  return `${block}: ${outcome}. Worklist: ${queue || "empty"}.`;
}

/** @param {Pane} pane */
export async function loops(pane) {
  /** @type {Loops} */
  const { loops, irreducible } = await chosen(pane);
  const canvas = await flowGraph(pane, pane.sibling("cfg"));
  const rows = loops.map(({ header, at, depth, latches, exits, blocks }) => {
    const facts = () => [
      make(
        "div",
        "",
        make("b", "", `${"↻ ".repeat(depth)}${header}, ${lineName(at)}`),
        make("div", "", `back edges from ${listed(latches)}`),
        make("div", "", `exits: ${arrows(exits)}`),
        make("div", "", "blocks: ", set(blocks)),
      ),
    ];
    return { at, cells: facts };
  });
  const list = loops.length > 0 ? table("", ["loops, by header"], rows) : note("This function has no natural loop.");
  const others = irreducible.length > 0 && note(`Irreducible, so in no natural loop: ${arrows(irreducible)}.`);
  return [split(canvas.element, scroller(list, others))];
}

/** @param {string[] | undefined} members */
export function set(members) {
  if (!members) return make("span", "faint", "?");
  if (members.length <= LONGEST_SET) return braced(members);
  return make("details", "", make("summary", "", counted(members.length, "member")), braced(members));
}

/** Writes a block's present sets over its final ones. @param {SVGElement | undefined} node @param {Sets | undefined} sets */
function writeSets(node, sets) {
  const rows = [...(node?.querySelectorAll("text.row") ?? [])];
  const room = Math.floor((Number(node?.querySelector(".outline")?.getAttribute("width")) - 12) / CHARACTER_WIDTH);
  const texts = [`in  ${sets ? braced(sets.in) : "?"}`, `out ${sets ? braced(sets.out) : "?"}`];
  for (const [index, row] of (rows.length > 0 ? [rows[0], rows[rows.length - 1]] : []).entries()) {
    row.textContent = texts[index].length > room ? `${texts[index].slice(0, room - 1)}…` : texts[index];
    row.classList.add("set");
  }
}

/** @param {Pane} pane */
export async function dataflow(pane) {
  /** @type {Dataflow} */
  const { blocks, steps = [], definitions, more_steps: unlisted, note: abridged } = await chosen(pane);
  const [canvas, sets] = [await flowGraph(pane, pane.part, 1), make("div", "")];
  const controls = stepper(pane, steps.length + 1, steps.length + 1, (count) => {
    const current = steps[count - 1];
    /** @type {Map<string, Sets>} */
    const known = new Map(count > steps.length ? blocks.map((it) => [it.label, it]) : []);
    if (count <= steps.length) for (const step of steps.slice(0, count)) known.set(step.block, step);
    canvas.apply("sets", () => {
      for (const [label, node] of canvas.nodes) writeSets(node, known.get(label));
    });
    const rows = blocks.map((block) => {
      const now = known.get(block.label);
      const cells = () => [block.label, ...[block.gen, block.kill, now?.in, now?.out].map(set)];
      return { at: start(block), class: block.label === current?.block ? "current" : "", cells };
    });
    const transfer = pane.part.startsWith("liveness") ? ["use", "def"] : ["gen", "kill"];
    showRows(sets, ["block", ...transfer, "in", "out"], rows);
    canvas.focus(current?.block);
    if (count === 0) return "Every block is on the worklist, and no set is known.";
    return current ? visitCaption(current) : fixedPoint(unlisted);
  });
  const named = definitions?.map(({ name, block, instruction, at }) => ({ at, cells: [name, block, instruction] }));
  const side = scroller(sets, named && table("", ["definition", "block", "instruction"], named));
  side.classList.add("roomy");
  return [note(abridged), controls.element, split(canvas.element, side)];
}
