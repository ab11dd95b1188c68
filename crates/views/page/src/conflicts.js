// The conflicts of a table: all in a list, and one explained with its own trees.

import { Canvas } from "#canvas";
import { load } from "#data";
import { counted, link, make, note, rowAt, scroller, table } from "#dom";
import { finder, isTopDown } from "#grammar";
import { chosenCell, conflictsOf, tableOf, toCell } from "#grid";
import { reveal } from "#link";

/** The trees are for their shapes first. */
const SMALLEST_WHOLE = 0.6;

/** @param {Conflict} conflict @param {(text: string) => Place} find */
function facts({ rules, input, lookahead, ambiguity, fix }, find) {
  /** @type {Row[]} */
  const rows = rules.map((rule, index) => ({ at: find(rule), cells: [index === 0 ? "between" : "and", rule] }));
  rows.push({ cells: ["input", [...input, "•", lookahead].join(" ")] });
  if (ambiguity) rows.push({ cells: ["ambiguous", ambiguity.sentence] });
  rows.push({ cells: ["fix", fix] });
  return table("facts", [], rows);
}

/** @param {Pane} pane @param {number} index Among the conflicts that have trees. */
async function trees(pane, index) {
  /** @type {Drawing[]} */
  const drawings = await load(`${pane.part}.svg`);
  const figures = ["One derivation.", "The other."].map((legend, side) => {
    const canvas = new Canvas(drawings[2 * index + side], legend);
    canvas.smallestWhole = SMALLEST_WHOLE;
    return canvas.element;
  });
  return make("div", "columns", ...figures);
}

/** @param {Pane} pane */
export async function conflicts(pane) {
  /** @type {Conflicts} */
  const { method, explained } = await load(pane.part);
  const cells = conflictsOf(await tableOf(pane));
  if (cells.length === 0) return [note(`${method} has no conflict.`)];
  const find = await finder();
  const ambiguous = explained.filter((it) => it.ambiguity);
  // The address may name a conflict by its cell, by its row, or by its number among those that have trees.
  const numbered = ambiguous[Number(pane.get("block") ?? Number.NaN)];
  const wanted = chosenCell() ?? (numbered && { row: numbered.row, symbol: numbered.lookahead });
  const inRow = cells.filter((it) => it.row === wanted?.row);
  const cell = inRow.find((it) => it.symbol === wanted?.symbol) ?? inRow[0] ?? cells[0];
  const place = (/** @type {typeof cell} */ it) => (isTopDown(pane) ? it.name : `state ${it.name}`);

  const rows = cells.map((it) => ({
    class: it === cell ? "current" : "",
    cells: () => [link(`${place(it)}, on ${it.symbol}`, toCell(pane, "conflicts", it))],
  }));
  const list = table("", [counted(cells.length, "conflict")], rows);
  pane.whenShown(() => reveal(rowAt(list, cells.indexOf(cell))));

  const conflict = explained.find((it) => it.row === cell.row && it.lookahead === cell.symbol);
  if (conflict) pane.whenShown(() => pane.visit(find(conflict.rules[0])));
  const links = make(
    "span",
    "links",
    link("its cell of the table", toCell(pane, "table", cell)),
    !isTopDown(pane) && link(place(cell), toCell(pane, "automaton", cell)),
  );
  const title = `${conflict?.kind ?? cell.actions.join(" / ")} conflict in ${place(cell)} on ${cell.symbol} `;
  const unexplained = `Only the first ${explained.length} are explained. For all, write the page with --explain ${cells.length}.`;
  const detail = make(
    "div",
    "column conflict-detail",
    make("div", "text", make("h3", "", title, links), conflict ? facts(conflict, find) : note(unexplained)),
    conflict?.ambiguity && (await trees(pane, ambiguous.indexOf(conflict))),
  );
  return [make("div", "with-timeline", scroller(list), detail)];
}
