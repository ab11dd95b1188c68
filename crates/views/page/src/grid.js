// A parser's table, in which a row and a cell can be lit, and the links among table, states and conflicts.

import { load } from "#data";
import { counted, link, make, note, rowAt, scroller, split, table } from "#dom";
import { finder, flagged, isTopDown } from "#grammar";
import { reveal } from "#link";
import * as state from "#state";

/** A wider table shows only the cells that are not empty. */
const MOST_COLUMNS = 60;

/** @typedef {{ row: number, symbol?: string }} CellName */

/** The cell that the address names. Both panes follow it. @returns {CellName | undefined} */
export function chosenCell() {
  const row = state.get("state");
  return row === null ? undefined : { row: Number(row), symbol: state.get("on") ?? undefined };
}

/** The settings that show a cell in a stage. @param {Pane} pane @param {string} stage @param {CellName} cell */
export const toCell = (pane, stage, { row, symbol }) => ({
  ...pane.toStage(stage),
  state: `${row}`,
  on: symbol ?? null,
});

/** @param {Pane} pane @returns {Promise<ParseTable>} */
export const tableOf = (pane) => load(pane.part.replace(/^\w+/, "table"));

/** The cells that hold more than one action. @param {ParseTable} parseTable */
export const conflictsOf = ({ rows, columns }) =>
  rows.flatMap(({ name, cells }, row) =>
    cells
      .filter((it) => it.actions.length > 1)
      .map(({ column, actions }) => ({ row, name, symbol: columns[column], actions })),
  );

/** A field that goes to a state by its number. @param {number} count */
export function stateFinder(count) {
  const input = Object.assign(make("input", ""), { type: "number", min: "0", max: String(count - 1), required: true });
  input.value = state.get("state") ?? "";
  input.onchange = () => input.reportValidity() && state.go({ state: String(input.valueAsNumber), on: null });
  return make("label", "menu", "Go to state", input, make("span", "faint", `0 to ${count - 1}`));
}

/** How each table or automaton shows cells. @type {WeakMap<Element, (cells: CellName[]) => void>} */
const lighters = new WeakMap();

/** @param {Element} element @param {(cells: CellName[]) => void} light */
export function showsCells(element, light) {
  element.classList.add("shows-cells");
  lighters.set(element, light);
}

/** Lights the first cell and its state wherever they are in view, and marks the other cells. @param {CellName[]} cells */
export function lightCells(cells) {
  for (const element of document.querySelectorAll(".shows-cells")) lighters.get(element)?.(cells);
}

/** @param {Pane} pane */
export async function grid(pane) {
  const { columns, rows } = await tableOf(pane);
  const find = await finder();
  const isWide = columns.length > MOST_COLUMNS;

  /** @param {number} row @param {number} column @param {string[]} actions */
  function entry(row, column, actions) {
    const symbol = columns[column];
    const target = toCell(pane, "conflicts", { row, symbol });
    const content = actions.length > 1 ? link(flagged(actions.join(" / ")), target) : actions[0];
    const element = isWide ? make("span", "token", content, make("small", "", symbol)) : make("span", "", content);
    element.dataset.symbol = symbol;
    return element;
  }

  const made = rows.map(({ name, cells }, row) => {
    const heading = () => (isTopDown(pane) ? name : link(name, toCell(pane, "automaton", { row })));
    const all = () => columns.map((_, it) => entry(row, it, cells.find(({ column }) => column === it)?.actions ?? []));
    const some = () => [make("div", "tokens", ...cells.map((it) => entry(row, it.column, it.actions)))];
    return { at: isTopDown(pane) ? find(name) : null, cells: () => [heading(), ...(isWide ? some() : all())] };
  });
  const element = table("grid", ["", ...(isWide ? ["actions, over their symbols"] : columns)], made);
  showsCells(element, (cells) => {
    for (const lit of element.querySelectorAll(".current, .consulted, .next")) {
      lit.classList.remove("current", "consulted", "next");
    }
    for (const [index, { row, symbol }] of cells.entries()) {
      const line = rowAt(element, row);
      const found = line?.querySelector(`[data-symbol="${CSS.escape(symbol ?? "")}"]`);
      const cell = isWide ? found : found?.parentElement;
      cell?.classList.add(index === 0 ? "consulted" : "next");
      if (index > 0) continue;
      line?.classList.add("current");
      reveal(cell ?? line);
    }
  });
  return scroller(element);
}

/** @param {Pane} pane */
export async function parseTable(pane) {
  const whole = await tableOf(pane);
  const find = await finder();
  const conflicts = conflictsOf(whole);
  const firstOfRow = conflicts.filter((it, index) => it.row !== conflicts[index - 1]?.row);
  const summary = make("p", "note rows", `⚠ marks ${counted(conflicts.length, "conflict")}, in `);
  summary.append(`${counted(firstOfRow.length, "row")}:`);
  for (const cell of firstOfRow) summary.append(" ", link(cell.name, toCell(pane, "table", cell)));
  const numbered = whole.rules.map((rule, number) => ({ at: find(rule), cells: [`r${number}`, rule] })).slice(1);
  const legend = !isTopDown(pane) && scroller(table("nested", ["rule", ""], numbered));
  const cell = chosenCell();
  // A parse beside the table lights cells of its own.
  if (cell && !pane.isShown("parse")) pane.whenShown(() => lightCells([cell]));
  const remark = conflicts.length > 0 ? summary : note("No cell has a conflict.");
  const bar = make("div", "bar tight", !isTopDown(pane) && stateFinder(whole.rows.length), remark);
  return [bar, split(await grid(pane), legend)];
}
