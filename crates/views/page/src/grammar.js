// A grammar: its classes, sets, automaton, table and conflicts, and a parser's run.

import { Canvas } from "#canvas";
import { load } from "#data";
import { braced, counted, fill, make, menu, note, scroller, split, table } from "#dom";
import { set } from "#flow";
import { reveal } from "#link";
import { stepper } from "#stepper";

/** A wider table is shown as a list of its cells. */
const MOST_COLUMNS = 60;

/** Finds a rule, an item or a non-terminal in the source. @returns {Promise<(text: string) => Place>} */
async function finder() {
  /** @type {Map<string, Place>} */
  const places = new Map(Object.entries(await load("places")));
  return (text) => places.get(text.replace(/ •/, "").replace(/->$/, "-> ε"));
}

/** @param {string} text */
const flagged = (text) => make("b", "conflict", `⚠ ${text}`);

/** @param {Prose[]} blocks */
async function prose(blocks) {
  const find = await finder();
  return blocks.map(({ heading, text, lines, header = [], rows }) => {
    if (heading) return make("h3", "", heading);
    if (!rows) return lines ? make("pre", "output", lines.join("\n")) : make("p", "", text);
    const made = rows.map((cells) => ({
      at: find(cells.at(-1)?.text ?? ""),
      cells: cells.map((cell) => (cell.bad ? flagged(cell.text) : cell.text)),
    }));
    const headings = header.map((cell) => cell.text);
    return table("facts", headings, made);
  });
}

/** @param {Pane} pane */
export const verdict = async (pane) => [scroller(...(await prose(await load(pane.part))))];

/** @param {Pane} pane */
export async function sets(pane) {
  /** @type {SetTable} */
  const { nonterminals, nullable, first, follow, iterations = [] } = await load(pane.part);
  const [find, body] = [await finder(), scroller()];
  const controls = stepper(pane, iterations.length + 1, iterations.length + 1, (count) => {
    const current = iterations[count - 1];
    /** @type {Map<string, string[]>} */
    const known = new Map();
    for (const { set, symbol, added } of iterations.slice(0, count)) {
      known.set(`${set} ${symbol}`, [...(known.get(`${set} ${symbol}`) ?? []), ...added]);
    }
    const rows = nonterminals.map((name) => {
      const isDone = count > iterations.length;
      const isNullable = isDone ? nullable.includes(name) : known.has(`nullable ${name}`);
      const both = isDone
        ? [first[name], follow[name]]
        : ["FIRST", "FOLLOW"].map((it) => known.get(`${it} ${name}`) ?? []);
      const cells = () => [name, isNullable ? "yes" : "no", ...both.map(set)];
      return { at: find(name), class: name === current?.symbol ? "current" : "", cells };
    });
    fill(body, table("", ["symbol", "nullable", "FIRST", "FOLLOW"], rows));
    reveal(body.querySelector(".current"));
    if (!current)
      return count === 0 ? "Every set starts empty." : "No set grows any more. Press Start to replay the rounds.";
    const { round, symbol, added } = current;
    return `Round ${round}: ${current.set === "nullable" ? `${symbol} is nullable` : `${current.set}(${symbol}) gains ${braced(added)}`}.`;
  });
  return [controls.element, body];
}

/** @param {Pane} pane */
export async function automaton(pane) {
  /** @type {[ItemAutomaton, Drawing[]]} */
  const [{ states }, [drawing]] = await Promise.all([load(pane.part), load(`${pane.part}.svg`)]);
  const [find, canvas] = [
    await finder(),
    new Canvas(drawing, "A filled state has a conflict, named on its last line."),
  ];
  const rows = states.flatMap(({ items, transitions, conflicts }, number) => {
    if (canvas.nodes.has(String(number)))
      canvas.locateRows(
        String(number),
        items.map((item) => find(item.text)),
      );
    const conflict = () => conflicts.length > 0 && flagged(`conflict on ${braced(conflicts)}`);
    return [
      { class: "heading", cells: () => [make("span", "", `state ${number} `, conflict())] },
      ...items.map(({ text, is_kernel, lookahead }) => ({
        at: find(text),
        class: is_kernel ? "" : "faint",
        cells: () => [make("span", "", `${text}  `, lookahead && set(lookahead))],
      })),
      { class: "quote", cells: () => [transitions.map(([on, to]) => `${on} → ${to}`).join(", ")] },
    ];
  });
  return [split(canvas.element, scroller(table("", [], rows)))];
}

/** @param {Pane} pane */
export async function parseTable(pane) {
  /** @type {ParseTable} */
  const { columns, rows, rules } = await load(pane.part);
  const find = await finder();
  const entry = (/** @type {string[]} */ actions) => (actions.length > 1 ? flagged(actions.join(" / ")) : actions[0]);
  const isWide = columns.length > MOST_COLUMNS;
  const made = rows.map(({ name, cells }) => {
    const grid = () => columns.map((_, column) => entry(cells.find((it) => it.column === column)?.actions ?? []));
    const chips = () =>
      cells.map((it) => make("span", "token", entry(it.actions), make("small", "", columns[it.column])));
    return { at: find(name), cells: () => [name, ...(isWide ? [make("div", "tokens", ...chips())] : grid())] };
  });
  const conflicts = rows.flatMap((row) => row.cells.filter((it) => it.actions.length > 1).map(() => row.name));
  const marked = [...new Set(conflicts)].slice(0, 20);
  const summary = `⚠ marks ${counted(conflicts.length, "conflict")}, in ${marked.length > 1 ? "rows" : "row"} ${marked.join(", ")}.`;
  const numbered = rules.map((rule, number) => ({ at: find(rule), cells: [`r${number}`, rule] })).slice(1);
  const grid = scroller(table("grid", ["", ...(isWide ? ["actions, over their symbols"] : columns)], made));
  const legend = !/\.ll\d/.test(pane.part) && scroller(table("nested", ["rule", ""], numbered));
  return [note(conflicts.length > 0 ? summary : "No cell has a conflict."), split(grid, legend)];
}

/** @param {Pane} pane */
export async function conflicts(pane) {
  /** @type {[Prose[], Drawing[]]} */
  const [blocks, trees] = await Promise.all([load(pane.part), load(`${pane.part}.svg`)]);
  const text = scroller(...(await prose(blocks)));
  if (trees.length === 0) return [text];
  const sentences = trees.filter((_, index) => index % 2 === 0).map((it, index) => [String(index), it.title]);
  const [chosen] = sentences.find(([index]) => index === pane.get("block")) ?? sentences[0];
  const pair = ["One derivation.", "The other."].map(
    (it, side) => new Canvas(trees[2 * Number(chosen) + side], it).element,
  );
  const chooser = menu("Ambiguous sentence", sentences, chosen, (index) => pane.choose("block", index));
  return [text, make("div", "bar", chooser), make("div", "columns", ...pair)];
}

/** @param {Pane} pane */
export async function parse(pane) {
  /** @type {[ParserRun, Drawing[]]} */
  const [{ steps, step_count: total, error }, [tree]] = await Promise.all([load(pane.part), load(`${pane.part}.svg`)]);
  const [find, body] = [await finder(), make("div", "scroller roomy")];
  const canvas = tree && new Canvas(tree, "The derivation tree. Faded: not yet built.");
  const order = tree ? await buildingOrder(pane) : new Map();
  const controls = stepper(pane, steps.length, 0, (count) => {
    const current = steps[count];
    const rows = steps.slice(0, count + 1).map(({ stack, input, action, is_guess }, index) => ({
      at: find(action.replace(/^\w+ /, "")),
      class: index === count ? "current" : "",
      cells: () => [stack.join(" "), input.join(" "), is_guess ? flagged(`${action} (conflict)`) : action],
    }));
    fill(body, table("", ["stack", "input", "action"], rows.slice(-200)));
    reveal(body.querySelector("tr:last-child.current"));
    const isLeft = (/** @type {string} */ id) => current !== undefined && (order.get(id) ?? 0) > count;
    canvas?.mark("faded", isLeft);
    canvas?.markEdges("faded", (from, to) => isLeft(from) || isLeft(to));
    canvas?.focus([...order.keys()].findLast((id) => order.get(id) === count));
    if (current) return `With ${current.input[0] ?? "the end"} next: ${current.action}.`;
    const skipped = total > steps.length ? `After ${counted(total - steps.length, "more step")}: ` : "";
    return skipped + (error ?? "The input is accepted.");
  });
  return [controls.element, split(canvas?.element, body)];
}

/** The step that builds each node: they come in preorder from the top, and in postorder from the bottom. @param {Pane} pane */
async function buildingOrder(pane) {
  /** @type {ParserRun} */
  const { steps, tree } = await load(pane.part);
  const isTopDown = /\.ll\d/.test(pane.part);
  const visits = [];
  for (const pending = [0]; pending.length > 0; ) {
    const node = pending.pop() ?? 0;
    visits.push(node);
    pending.push(...(isTopDown ? tree[node].children.toReversed() : tree[node].children));
  }
  const order = new Map();
  let step = 0;
  for (const node of isTopDown ? visits : visits.reverse()) {
    // The leaf of an empty rule comes with the rule's own node.
    if (tree[node].symbol === "ε") order.set(String(node), isTopDown ? step - 1 : step);
    else order.set(String(node), Math.min(step++, steps.length));
  }
  return order;
}
