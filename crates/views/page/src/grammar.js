// A grammar's classes and sets, and what its other views share.

import { load } from "#data";
import { braced, fill, make, scroller, table } from "#dom";
import { set } from "#flow";
import { reveal } from "#link";
import { stepper } from "#stepper";

/** Whether a pane's method is an LL one. @param {Pane} pane */
export const isTopDown = (pane) => /\.ll\d/.test(pane.part);

/** Finds a rule, an item or a non-terminal in the source. @returns {Promise<(text: string) => Place>} */
export async function finder() {
  /** @type {Map<string, Place>} */
  const places = new Map(Object.entries(await load("places")));
  return (text) => places.get(text.replace(/ •/, "").replace(/->$/, "-> ε"));
}

/** @param {string} text */
export const flagged = (text) => make("b", "conflict", `⚠ ${text}`);

/** How a parse ends: a caption, and an element that can show the error with its caret. @param {ParserRun} run */
export function outcomeOf({ method, accepted, is_sentence, error, complaint }) {
  const element = make("pre", "note complaint");
  /** @param {boolean} isReached */
  const show = (isReached) => {
    element.hidden = !isReached || !complaint;
    element.textContent = element.hidden ? "" : complaint;
  };
  const verdict = accepted ? "The input is accepted" : "The input is rejected";
  const isUnfair = is_sentence && !accepted;
  const unfair = `The input is a sentence of the grammar: ${method} rejects it only by the way a conflict was settled.`;
  return { element, show, caption: isUnfair ? unfair : `${verdict}${error ? `: ${error}` : ""}.` };
}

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
