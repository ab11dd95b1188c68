// Three-address code: listings, tuples, the graphs of one block, and SSA construction.

import { Canvas } from "#canvas";
import { chosen, drawings, load } from "#data";
import { counted, fill, make, menu, note, scroller, split, table } from "#dom";
import { flowGraph } from "#flow";
import { reveal } from "#link";
import { stepper } from "#stepper";

/** @param {Block} block @returns {Row[]} */
const instructionRows = (block) =>
  block.instructions.map((text, index) => ({ at: block.positions[index], cells: [`    ${text}`] }));

/** @param {Pane} pane */
export async function listing(pane) {
  /** @type {Named<Code>} */
  const code = await chosen(pane);
  const rows = code.blocks.flatMap((block) => [
    { class: "label", cells: [`${block.label}:`] },
    ...instructionRows(block),
  ]);
  const header = code.at ? [{ at: code.at, class: "label", cells: [code.header] }] : [];
  return [scroller(table("code", [], [...header, ...rows]))];
}

/** @param {string[]} headings @returns {Stage["view"]} */
export const tuples = (headings) => async (pane) => {
  /** @type {Tuples} */
  const { tuples } = await chosen(pane);
  const rows = tuples.map(({ label, fields, at }) => ({ at, cells: [label, ...fields] }));
  return [scroller(table("", headings, rows))];
};

/**
 * One block's graph: at first, the largest.
 * @param {Pane} pane @param {{ label: string, places: Place[] }[]} blocks @param {string} legend
 */
async function blockGraph(pane, blocks, legend) {
  if (blocks.length === 0) return [note("No block of this function computes anything.")];
  const largest = blocks.reduce((best, it) => (it.places.length > best.places.length ? it : best));
  const block = blocks.find((it) => it.label === pane.get("block")) ?? largest;
  const canvas = new Canvas((await drawings(pane))[blocks.indexOf(block)], legend);
  canvas.locate((id) => block.places[Number(id.slice(block.label.length + 1))]);
  const options = blocks.map((it) => [it.label, `${it.label} (${counted(it.places.length, "node")})`]);
  const chooser = menu("Block", options, block.label, (label) => pane.choose("block", label));
  return [make("div", "bar", chooser), canvas.element];
}

/** @param {Pane} pane */
export async function dag(pane) {
  /** @type {Dags} */
  const { blocks } = await chosen(pane);
  const places = blocks.map(({ label, nodes }) => ({ label, places: nodes.map((node) => node.at) }));
  return blockGraph(pane, places, "Edges lead to operands. Filled, with a thick rim: computed more than once.");
}

/** @param {Pane} pane */
export async function dependences(pane) {
  /** @type {{ blocks: Block[] }} */
  const { blocks } = await chosen(pane);
  const places = blocks.map(({ label, positions }) => ({ label, places: positions }));
  return blockGraph(pane, places, "Solid: data. Dashed: anti or output. Dotted: memory.");
}

/**
 * A block part way through the construction.
 * @param {Block} block As it ends up. @param {Block | undefined} written
 * @param {SsaStep[]} steps Those so far that are about it. @param {SsaStep | undefined} current
 * @returns {Row[]}
 */
function partlyBuilt(block, written, steps, current) {
  const has = (/** @type {string} */ event) => steps.some((step) => step.event === event);
  const rows = instructionRows(block);
  const phiCount = block.instructions.findLastIndex((text) => text.includes(" = phi(")) + 1;
  const phis = steps.flatMap((step) => {
    if (step.event !== "phi" && step.event !== "incomplete phi") return [];
    const removal = steps.find((it) => it.event === "trivial phi removed" && it.phi === step.phi);
    if (removal && removal !== current) return [];
    const index = block.instructions.findIndex((text) =>
      text.replace(/^\w+ (?!=)/, "").startsWith(`${step.phi} = phi(`),
    );
    const row = index >= 0 && has("sealed") ? rows[index] : { cells: [`    ${step.phi} = phi(?)`] };
    return [{ ...row, class: removal ? "struck" : step === current ? "added" : "" }];
  });
  const waiting = (written ? instructionRows(written) : rows.slice(phiCount)).map((it) => ({ ...it, class: "faint" }));
  const badges = ["filled", "sealed"].filter(has).map((event) => make("span", "badge", event));
  const label = {
    class: block.label === current?.block ? "label current" : "label",
    cells: [make("span", "", `${block.label}:`, ...badges)],
  };
  return [label, ...phis, ...(has("filled") ? rows.slice(phiCount) : waiting)];
}

/** @param {Pane} pane */
export async function ssa(pane) {
  /** @type {[Named<Code>, Ssa]} */
  const [code, { construction, dead_phis: allDead = [] }] = await Promise.all([chosen(pane), load(pane.part)]);
  const steps = construction.functions.find((it) => it.name === pane.function)?.steps ?? [];
  if (steps.length === 0) return listing(pane);
  /** @type {{ blocks: Block[] }} */
  const { blocks: before } = await chosen(pane, pane.sibling("cfg"));
  const dead = allDead.filter((it) => it.function === pane.function).map((it) => `${it.variable} at ${it.block}`);
  const deadNote = `The dominance frontiers also call for phis that nothing would read: for ${dead.join(", ")}.`;
  // Where unreachable blocks were dropped, a label may no longer name the same block.
  const written = before.length === code.blocks.length ? before : [];
  const [canvas, body] = [written.length > 0 ? await flowGraph(pane, pane.sibling("cfg")) : null, scroller()];
  const controls = stepper(pane, steps.length + 1, steps.length + 1, (count) => {
    const current = steps[count - 1];
    /** @type {Map<string, SsaStep[]>} */
    const done = new Map(code.blocks.map((block) => [block.label, []]));
    for (const step of steps.slice(0, count)) done.get(step.block)?.push(step);
    const rows = code.blocks.flatMap((block, index) =>
      count > steps.length
        ? [{ class: "label", cells: [`${block.label}:`] }, ...instructionRows(block)]
        : partlyBuilt(block, written[index], done.get(block.label) ?? [], current),
    );
    fill(body, table("code", [], rows), count > steps.length && dead.length > 0 && note(deadNote));
    reveal(body.querySelector(".current"));
    canvas?.focus(current?.block);
    if (current) return `${current.block}, ${current.event}: ${current.detail}.`;
    return count === 0
      ? "Nothing is renamed yet."
      : "Every name is assigned once. Press Start to replay the construction.";
  });
  return [controls.element, split(body, canvas?.element)];
}
