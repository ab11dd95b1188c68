// The back end: selection, frames, memory and the finished code.

import { Absent, about, chosen, has, load, NoCode, stageNote } from "#data";
import { counted, listed, make, note, scroller, table } from "#dom";
import { lineName } from "#link";

export const TARGETS = [
  ["x86_64-linux-gnu", "x86-64"],
  ["aarch64-linux-gnu", "AArch64"],
  ["wasm32-wasi", "WebAssembly"],
];
/** WebAssembly nests a block for each case of a switch. Deeper code is indented no further. */
const DEEPEST_INDENT = { alone: 24, inColumn: 6 };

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
  return [
    note(await stageNote(pane)),
    scroller(table("code paired", ["three-address code", "machine instructions"], rows)),
  ];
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

/** Indents by one space for two, and at most by `most`. @param {string} text @param {number} most */
const lessIndented = (text, most) => text.replace(/^ +/, (spaces) => " ".repeat(Math.min(spaces.length / 2, most)));

/** @param {Pane} pane */
export async function stackCode(pane) {
  /** @type {Lines} */
  const { lines } = await chosen(pane);
  const rows = lines.map(({ text, at, ir }) => ({ at, cells: [lessIndented(text, DEEPEST_INDENT.alone), ir] }));
  return [scroller(table("code paired", ["WebAssembly", "three-address code"], rows))];
}

/** @param {Lines} code @param {"alone" | "inColumn"} room Alone, it has room for the source lines between. */
function assemblyTable({ lines }, room) {
  const rows = lines.flatMap(({ text, at, source }) => [
    ...(room === "alone" && source && at
      ? [{ at: { ...at, column: 0 }, class: "quote", cells: [`${lineName(at)}: ${source}`] }]
      : []),
    { at, class: text.endsWith(":") ? "label" : "", cells: [lessIndented(text, DEEPEST_INDENT[room])] },
  ]);
  return table("code", [], rows);
}

/** @param {Pane} pane */
export const assembly = async (pane) => [scroller(assemblyTable(await chosen(pane), "alone"))];

/** @param {Pane} pane */
export async function targets(pane) {
  await chosen(pane);
  const columns = TARGETS.map(async ([triple, title]) => {
    const part = `asm.${triple}`;
    const body = async () => {
      if (part in about.absent) return make("pre", "note", about.absent[part]);
      return assemblyTable(await chosen(pane, has(part) ? part : "asm"), "inColumn");
    };
    const shown = await body().catch((error) => {
      if (error instanceof Absent) return make("pre", "note", error.message);
      if (error instanceof NoCode) return note("On this target the function has no code of its own.");
      throw error;
    });
    return make("div", "column", make("h3", "", title), scroller(shown));
  });
  return [make("div", "columns targets", ...(await Promise.all(columns)))];
}
