// Earley's parser: its chart item by item, and all the trees of an ambiguous input.

import { Canvas } from "#canvas";
import { load } from "#data";
import { counted, fill, make, menu, note, table } from "#dom";
import { finder, outcomeOf } from "#grammar";
import { reveal } from "#link";
import { stepper } from "#stepper";

/** How many of the sets so far stay in view. */
const SHOWN_SETS = 40;
/** The trees are for their shapes first. */
const SMALLEST_WHOLE = 0.6;

/** @type {Record<string, string>} */
const REASONS = {
  start: "The parse starts with",
  predict: "Predict: a dot stands before this non-terminal, so add",
  scan: "Scan: the token is what a dot stood before, so add",
  complete: "Complete: a rule is finished, so move the dot that waited for it:",
};

/** @param {Pane} pane @param {ParserRun} run @param {Chart} chart */
export async function chart(pane, run, { sets, item_count: total }) {
  const find = await finder();
  const steps = sets.flatMap(({ items }, number) => items.map((item, index) => ({ number, index, item })));
  const body = make("div", "scroller chart");
  const outcome = outcomeOf(run);

  /** @param {number} number @param {ChartItem[]} items @param {ChartItem | undefined} current */
  function column(number, items, current) {
    const rows = items.map((item) => ({
      at: find(item.text),
      class: item === current ? "current" : "",
      cells: [item.text, String(item.origin), make("span", "faint", item.operation)],
    }));
    const { token } = sets[number];
    return table("", [token === null ? "set 0" : `set ${number}, after ${token}`, "from", ""], rows);
  }

  const controls = stepper(pane, steps.length, 0, (count) => {
    const current = steps[count];
    const last = current?.number ?? sets.length - 1;
    const columns = [];
    for (let number = Math.max(0, last + 1 - SHOWN_SETS); number <= last; number++) {
      const { items } = sets[number];
      columns.push(
        column(number, current && number === last ? items.slice(0, current.index + 1) : items, current?.item),
      );
    }
    fill(body, ...columns);
    outcome.show(!current);
    reveal(body.querySelector(".current") ?? columns.at(-1));
    if (current) return `${REASONS[current.item.operation]} ${current.item.text} to set ${current.number}.`;
    const skipped = total > steps.length ? `After ${counted(total - steps.length, "more item")}: ` : "";
    const isAmbiguous = run.tree_count && run.tree_count !== "1";
    return skipped + outcome.caption + (isAmbiguous ? ` It has ${run.tree_count} trees.` : "");
  });
  return [controls.element, outcome.element, body];
}

/** @param {Pane} pane */
export async function trees(pane) {
  /** @type {[ParserRun, Drawing[]]} */
  const [{ tree_count: count }, drawings] = await Promise.all([load(pane.part), load(`${pane.part}.svg`)]);
  if (drawings.length === 0) return [note("The input is no sentence of the grammar, so it has no tree.")];
  const numbers = drawings.map((_, index) => [String(index), String(index + 1)]);
  const figures = ["tree", "other-tree"].slice(0, drawings.length).map((key, side) => {
    const [number] = numbers.find(([it]) => it === pane.get(key)) ?? numbers[side];
    const canvas = new Canvas(drawings[Number(number)], `Tree ${Number(number) + 1}.`);
    canvas.smallestWhole = SMALLEST_WHOLE;
    const chooser = drawings.length > 2 && menu("Tree", numbers, number, (it) => pane.choose(key, it));
    return make("div", "column", chooser && make("div", "bar", chooser), canvas.element);
  });
  const kept = count === String(drawings.length) ? "" : ` The page has the first ${drawings.length}.`;
  const summary = count === "1" ? "The input has one tree." : `The input is ambiguous: it has ${count} trees.${kept}`;
  return [note(summary), make("div", "columns", ...figures)];
}
