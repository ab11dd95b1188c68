// Control flow and dataflow.

import { Canvas } from "#canvas";
import { chosen, drawings } from "#data";
import { braced, counted, fill, listed, make, note, scroller, split, table } from "#dom";
import { lineName, reveal } from "#link";
import { stepper } from "#stepper";

const FLOW_LEGEND = "Dashed: a back edge. ↻ for each loop around a block.";
const CHARACTER_WIDTH = 7.3;
/** A longer set is cut in a table, and opens on a click. */
const LONGEST_SET = 24;

/** The same version of the code, in another stage. @param {Pane} pane @param {string} stage */
const sibling = (pane, stage) => pane.part.replace(/^\w+/, stage);

/** @param {Block} block */
const start = (block) => block.positions.find(Boolean);

/** @param {string[][]} edges */
const arrows = (edges) => listed(edges.map((edge) => edge.join(" → ")));

/** A drawing of the blocks, with loops and back edges marked. @param {Pane} pane @param {string} part */
export async function flowGraph(pane, part, firstInstruction = 0) {
  /** @type {[{ blocks: Block[] }, Loops, Drawing[]]} */
  const [{ blocks }, { loops }, [drawing]] = await Promise.all([
    chosen(pane, part),
    chosen(pane, part.replace(/^\w+/, "loops")),
    drawings(pane, part),
  ]);
  const canvas = new Canvas(drawing, FLOW_LEGEND);
  for (const block of blocks) canvas.locateRows(block.label, block.positions, firstInstruction);
  for (const label of loops.flatMap((loop) => loop.blocks)) {
    canvas.nodes.get(label)?.classList.add("in-loop");
    canvas.nodes.get(label)?.querySelector(".heading")?.append(" ↻");
  }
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

/** @param {Pane} pane */
export async function dominators(pane) {
  /** @type {Dominators} */
  const { blocks } = await chosen(pane);
  const canvas = new Canvas((await drawings(pane))[0], "Each block is under its immediate dominator.");
  for (const { label, at } of blocks) canvas.locate(label, at);
  const rows = blocks.map(({ label, at, idom, frontier }) => ({ at, cells: [label, idom ?? "–", listed(frontier)] }));
  return [split(canvas.element, scroller(table("", ["block", "immediate dominator", "frontier"], rows)))];
}

/** @param {Pane} pane */
export async function loops(pane) {
  /** @type {Loops} */
  const { loops, irreducible } = await chosen(pane);
  const canvas = await flowGraph(pane, sibling(pane, "cfg"));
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
    for (const { label } of blocks) writeSets(canvas.nodes.get(label), known.get(label));
    const rows = blocks.map((block) => {
      const now = known.get(block.label);
      const cells = () => [block.label, ...[block.gen, block.kill, now?.in, now?.out].map(set)];
      return { at: start(block), class: block.label === current?.block ? "current" : "", cells };
    });
    fill(sets, table("", ["block", "gen", "kill", "in", "out"], rows));
    reveal(sets.querySelector(".current"));
    canvas.focus(current?.block);
    if (count === 0) return "Every block is on the worklist, and no set is known.";
    if (!current) {
      const skipped = unlisted ? `, after ${counted(unlisted, "more step")} that the page leaves out` : "";
      return `The fixed point${skipped}. Press Start to replay the worklist.`;
    }
    const outcome = current.changed ? "its result changed, so the blocks that read it are queued" : "nothing changed";
    const queue =
      current.worklist.slice(0, LONGEST_SET).join(", ") + (current.worklist.length > LONGEST_SET ? ", …" : "");
    return `${current.block}: ${outcome}. Worklist: ${queue || "empty"}.`;
  });
  const named = definitions?.map(({ name, block, instruction, at }) => ({ at, cells: [name, block, instruction] }));
  const side = scroller(sets, named && table("", ["definition", "block", "instruction"], named));
  side.classList.add("roomy");
  return [note(abridged), controls.element, split(canvas.element, side)];
}
