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
  // Lazy code motion puts a block `latch→header` on the edge.
  const sourceOf = (/** @type {string} */ label) => label.split("→")[0];
  canvas.markEdges("back", (from, to) => loops.some((it) => it.header === to && it.latches.includes(sourceOf(from))));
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

/** Writes over the first and the last row of each block. @param {Canvas} canvas @param {(label: string) => string[]} textsOf */
function writeSets(canvas, textsOf) {
  canvas.apply("sets", () => {
    for (const [label, node] of canvas.nodes) {
      const rows = [...node.querySelectorAll("text.row")];
      const room = Math.floor((Number(node.querySelector(".outline")?.getAttribute("width")) - 12) / CHARACTER_WIDTH);
      const texts = textsOf(label);
      for (const [index, row] of (rows.length > 0 ? [rows[0], rows[rows.length - 1]] : []).entries()) {
        row.textContent = texts[index].length > room ? `${texts[index].slice(0, room - 1)}…` : texts[index];
        row.classList.add("set");
      }
    }
  });
}

/**
 * Shows a problem after some steps, or after them all its fixed point. Returns what to say of that.
 * @param {Dataflow} problem @param {number} count @param {Canvas} canvas @param {Element} body
 */
function showVisits({ blocks, steps = [], more_steps: unlisted }, count, canvas, body, transfer = ["gen", "kill"]) {
  const current = steps[count - 1];
  /** @type {Map<string, Sets>} */
  const known = new Map(count > steps.length ? blocks.map((it) => [it.label, it]) : []);
  if (count <= steps.length) for (const step of steps.slice(0, count)) known.set(step.block, step);
  writeSets(canvas, (label) => {
    const sets = known.get(label);
    return [`in  ${sets ? braced(sets.in) : "?"}`, `out ${sets ? braced(sets.out) : "?"}`];
  });
  const rows = blocks.map((block) => {
    const now = known.get(block.label);
    const cells = () => [block.label, ...[block.gen, block.kill, now?.in, now?.out].map(set)];
    return { at: start(block), class: block.label === current?.block ? "current" : "", cells };
  });
  showRows(body, ["block", ...transfer, "in", "out"], rows);
  canvas.focus(current?.block);
  if (count === 0) return "Every block is on the worklist, and no set is known.";
  return current ? visitCaption(current) : fixedPoint(unlisted);
}

/** @param {Pane} pane */
export async function dataflow(pane) {
  /** @type {Dataflow} */
  const problem = await chosen(pane);
  const { steps = [], definitions, note: abridged } = problem;
  const [canvas, sets] = [await flowGraph(pane, pane.part, 1), make("div", "")];
  const transfer = pane.part.startsWith("liveness") ? ["use", "def"] : undefined;
  const last = steps.length + 1;
  const controls = stepper(pane, last, last, (count) => showVisits(problem, count, canvas, sets, transfer));
  const named = definitions?.map(({ name, block, instruction, at }) => ({ at, cells: [name, block, instruction] }));
  const side = scroller(sets, named && table("", ["definition", "block", "instruction"], named));
  side.classList.add("roomy");
  return [note(abridged), controls.element, split(canvas.element, side)];
}

/** The steps of the four analyses, one after another, and last the placement. @param {Pane} pane */
export async function codeMotion(pane) {
  /** @type {CodeMotion} */
  const { blocks, analyses, note: refusal } = await chosen(pane);
  const [canvas, title, sets] = [await flowGraph(pane, pane.part, 1), make("div", ""), make("div", "")];
  // Each analysis also has a step for its start, and one for its fixed point.
  const lengths = analyses.map(({ steps = [] }) => steps.length + 2);
  const last = lengths.reduce((sum, length) => sum + length, 0);
  const controls = stepper(pane, last, last, (count) => {
    let rest = count;
    for (const [index, analysis] of analyses.entries()) {
      if (rest < lengths[index]) {
        fill(title, make("h3", "", `${index + 1}. ${analysis.name}`), note(analysis.meaning), note(analysis.note));
        return showVisits(analysis, rest, canvas, sets);
      }
      rest -= lengths[index];
    }
    const byLabel = new Map(blocks.map((it) => [it.label, it]));
    writeSets(canvas, (label) => {
      const block = byLabel.get(label);
      return [`earliest ${braced(block?.earliest ?? [])}`, `latest   ${braced(block?.latest ?? [])}`];
    });
    const rows = blocks.map((it) => ({
      at: start(it),
      cells: () => [it.label, ...[it.earliest, it.latest, it.insert, it.replace].map(set)],
    }));
    fill(title, make("h3", "", "placement"));
    showRows(sets, ["block", "earliest", "latest", "insert", "replace"], rows);
    canvas.focus(undefined);
    return "What is inserted goes to a temporary, and what is replaced reads it. Press Start to replay the four analyses.";
  });
  const side = scroller(title, sets);
  side.classList.add("roomy");
  return [note(refusal), controls.element, split(canvas.element, side)];
}
