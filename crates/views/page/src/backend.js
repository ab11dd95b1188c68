// The back end: selection, colouring, frames, memory and the finished code.

import { Canvas } from "#canvas";
import { about, chosen, drawings, has, load, NoCode } from "#data";
import { counted, fill, listed, make, note, scroller, split, table } from "#dom";
import { set } from "#flow";
import { lineName, locate } from "#link";
import { stepper } from "#stepper";

const TARGETS = [
  ["x86_64-linux-gnu", "x86-64"],
  ["aarch64-linux-gnu", "AArch64"],
  ["wasm32-wasi", "WebAssembly"],
];
/** How much of a long stack is shown. */
const SHOWN_WEBS = 60;

/** What the whole stage wants a reader to know first. @param {Pane} pane */
const stageNote = async (pane) => note(/** @type {{ note?: string }} */ (await load(pane.part)).note);

/** @param {Pane} pane */
export async function selection(pane) {
  /** @type {{ blocks: MachineBlock[] }} */
  const { blocks } = await chosen(pane);
  const rows = blocks.flatMap(({ label, frequency, tiles, edges }) => [
    {
      class: "label",
      cells: [`${label}:`, make("span", "faint", `runs about ${Number(frequency.toFixed(1))} × a call`)],
    },
    ...tiles.map(({ ir, at, instructions }) => ({ at, cells: [`    ${ir}`, instructions.join("\n")] })),
    ...edges.map(({ to, moves }) => ({ cells: ["", [`→ ${to}`, ...moves.map((it) => `    with ${it}`)].join("\n")] })),
  ]);
  return [await stageNote(pane), scroller(table("code paired", ["three-address code", "machine instructions"], rows))];
}

/** @param {Pane} pane @param {Web[]} webs @param {string} legend */
async function webGraph(pane, webs, legend) {
  const canvas = new Canvas((await drawings(pane))[0], legend);
  for (const { name, at } of webs) canvas.locate(name, at);
  return canvas;
}

const NO_WEBS = "This function keeps no value in a virtual register, so there is nothing to colour.";

/** @param {Pane} pane */
export async function interference(pane) {
  /** @type {Colouring} */
  const { webs } = await chosen(pane);
  if (webs.length === 0) return [note(NO_WEBS)];
  const canvas = await webGraph(pane, webs, "Point at a web to see its edges.");
  canvas.frame.onpointerover = ({ target }) => {
    const id = target instanceof Element ? target.closest(".node")?.getAttribute("data-id") : undefined;
    canvas.markEdges("strong", (from, to) => from === id || to === id);
  };
  const rows = webs.map(({ name, at, neighbours, excluded }) => {
    return { at, cells: () => [name, String(neighbours.length), set(neighbours), listed(excluded)] };
  });
  const list = table("", ["web", "degree", "interferes with", "cannot be in"], rows);
  return [await stageNote(pane), split(canvas.element, scroller(list))];
}

/** @param {Web} web */
const placeOf = (web) => web.register ?? (web.constant ? "rematerialized" : "spilled");

/** @param {Pane} pane */
export async function allocation(pane) {
  /** @type {Colouring} */
  const { webs, steps = [], integer_colours: colours } = await chosen(pane);
  if (webs.length === 0) return [note(NO_WEBS)];
  const canvas = await webGraph(pane, webs, "Faded: on the stack. Dashed: no register.");
  const [side, byName] = [scroller(), new Map(webs.map((web) => [web.name, web]))];
  /** @param {string} title @param {string[]} names */
  const shelf = (title, names) => {
    const chips = names.slice(0, SHOWN_WEBS).map((name) => locate(make("span", "token", name), byName.get(name)?.at));
    const rest = names.length > SHOWN_WEBS && `and ${names.length - SHOWN_WEBS} more`;
    return make("div", "", make("h3", "", title), make("div", "tokens", ...chips, rest, names.length === 0 && "none"));
  };
  const controls = stepper(pane, steps.length + 1, steps.length + 1, (count) => {
    const current = steps[count - 1];
    const [stack, decided] = [new Set(), new Set(count > steps.length ? byName.keys() : [])];
    for (const { action, web } of count > steps.length ? [] : steps.slice(0, count)) {
      if (["simplify", "potential spill"].includes(action)) stack.add(web);
      if (!["select", "reserve", "spill", "rematerialize"].includes(action)) continue;
      stack.delete(web);
      decided.add(web);
    }
    for (const [name, node] of canvas.nodes) {
      const [web, text] = [byName.get(name), node.querySelector("text:last-of-type")];
      if (web && text) text.textContent = decided.has(name) ? placeOf(web) : "?";
    }
    canvas.mark("blank", (name) => !decided.has(name));
    canvas.mark("faded", (name) => stack.has(name));
    canvas.markEdges("faded", (from, to) => stack.has(from) || stack.has(to));
    canvas.markEdges("strong", (from, to) => from === current?.web || to === current?.web);
    canvas.focus(current?.web);
    const spilled = webs.filter((web) => decided.has(web.name) && placeOf(web) === "spilled").map((web) => web.name);
    const rows = webs.map((web) => ({
      at: web.at,
      class: web.name === current?.web ? "current" : "",
      cells: [web.name, decided.has(web.name) ? placeOf(web) : "?", String(web.neighbours.length), web.cost.toFixed(1)],
    }));
    const list = table("", ["web", "place", "degree", "spill cost"], rows);
    fill(side, shelf("Stack, top first", [...stack].reverse()), shelf("Spilled", spilled), list);
    if (current) return `${current.action} ${current.web}: ${current.detail}.`;
    if (count === 0) return `${counted(webs.length, "web")}, and the integer registers ${listed(colours)}.`;
    return `${counted(webs.length, "web")}, ${spilled.length} spilled. Press Start to replay the colouring.`;
  });
  return [await stageNote(pane), controls.element, split(canvas.element, side)];
}

/** @param {Pane} pane */
export async function frames(pane) {
  /** @type {Frames} */
  const { record, machine } = await chosen(pane);
  const body = scroller();
  if (record) {
    const rows = record.fields.map((it) => ({
      at: it.at,
      cells: [it.name, `${it.offset}`, `${it.size}`, it.type, it.kind],
    }));
    body.append(make("h3", "", `The activation record, as the source describes it: ${counted(record.size, "byte")}`));
    if (record.static_link) body.append(make("p", "", `Its static link points at the frame of ${record.static_link}.`));
    if (rows.length > 0) body.append(table("", ["name", "offset", "size", "type", "kind"], rows));
  }
  if (machine) {
    const places = (/** @type {InRegister[]} */ list) => listed(list.map((it) => `${it.name} in ${it.register}`));
    const rows = machine.cells.map(({ base, offset, size, holds }) => {
      return { cells: [`${base}${offset < 0 ? "" : "+"}${offset}`, `${size}`, holds] };
    });
    body.append(
      make("h3", "", `The machine's frame: ${counted(machine.size, "byte")}`),
      make("p", "", "Arguments: ", make("code", "", places(machine.arguments))),
      make("p", "", "Variables in registers: ", make("code", "", places(machine.variables))),
    );
    if (rows.length > 0) body.append(table("", ["address", "size", "holds"], rows));
  }
  return [body];
}

/** @param {Pane} pane */
export async function memory(pane) {
  /** @type {{ regions: Region[] }} */
  const { regions } = await load(pane.part);
  const rows = regions.flatMap(({ name, objects }) => [
    { class: "heading", cells: [name, "", objects.length === 0 ? "empty" : ""] },
    ...objects.map((it) => ({ at: it.at, cells: [`  ${it.name}`, `${it.size ?? "?"}`, it.contents] })),
  ]);
  return [scroller(table("nested", ["name", "bytes", "contents"], rows))];
}

/** @param {Pane} pane */
export async function stackCode(pane) {
  /** @type {Lines} */
  const { lines } = await chosen(pane);
  const rows = lines.map(({ text, at, ir }) => ({ at, cells: [text, ir] }));
  return [scroller(table("code paired", ["WebAssembly", "three-address code"], rows))];
}

/** @param {Lines} code @param {boolean} quotes Whether the source lines come between. */
function assemblyTable({ lines }, quotes) {
  const rows = lines.flatMap(({ text, at, source }) => [
    ...(quotes && source && at
      ? [{ at: { ...at, column: 0 }, class: "quote", cells: [`${lineName(at)}: ${source}`] }]
      : []),
    { at, class: text.endsWith(":") ? "label" : "", cells: [text] },
  ]);
  return table("code", [], rows);
}

/** @param {Pane} pane */
export const assembly = async (pane) => [scroller(assemblyTable(await chosen(pane), true))];

/** @param {Pane} pane */
export async function targets(pane) {
  await chosen(pane);
  const columns = TARGETS.map(async ([triple, title]) => {
    const part = `asm.${triple}`;
    const body = async () => {
      if (part in about.absent) return make("pre", "note", about.absent[part]);
      return assemblyTable(await chosen(pane, has(part) ? part : "asm"), false);
    };
    const shown = await body().catch((error) => {
      if (error instanceof NoCode) return note("On this target the function has no code of its own.");
      throw error;
    });
    return make("div", "column", make("h3", "", title), scroller(shown));
  });
  return [make("div", "columns", ...(await Promise.all(columns)))];
}
