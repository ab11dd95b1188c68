// The source, always in view, with diagnostics and remarks under their lines.

import { about, remarks } from "#data";
import { fill, make, menu, scroller, table } from "#dom";
import { lineOf, locate, revealLine } from "#link";
import { searchBox } from "#search";

/** Enough of every language here to point at a word, and to tell comments and strings from code. */
const WORDS =
  /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\p{L}\w$]+|->|[-+*/%<>=!&|^]=|([-+<>&|])\1|\s+|./gu;
/** The room that the line numbers and the margins take, in characters. */
const MARGIN = 8;
const REMARK_WIDTH = 24;

/** @param {string} text */
function linesOf(text) {
  /** @type {{ text: string, kind: string }[][]} */
  const lines = [[]];
  for (const [word] of text.matchAll(WORDS)) {
    const kind = /^\/[/*]/.test(word) ? "comment" : /^["']./.test(word) ? "string" : /^\s/.test(word) ? "" : "word";
    for (const [index, text] of word.split("\n").entries()) {
      if (index > 0) lines.push([]);
      if (text) lines[lines.length - 1].push({ text, kind });
    }
  }
  return lines.slice(0, -1);
}

export const firstError = () => about.diagnostics.find((it) => it.kind === "error");

/** @param {Annotation} it */
export const annotation = ({ kind, text }) => make("div", `annotation ${kind}`, make("b", "", `${kind}: `), text);

/** @param {number} index @param {boolean} withRemarks */
function listing(index, withRemarks) {
  const file = index === 0 ? undefined : about.files[index].name;
  const { diagnostics } = about;
  const decisions = remarks.map((it) => ({ at: it.at ?? null, kind: it.kind, text: it.message }));
  /** @type {Map<string, Map<string, Annotation>>} */
  const below = new Map();
  for (const it of withRemarks ? [...diagnostics, ...decisions] : diagnostics) {
    if (it.at) below.set(lineOf(it.at), (below.get(lineOf(it.at)) ?? new Map()).set(it.text, it));
  }
  const lines = linesOf(about.files[index].text);
  // An error may lie at the very end, after the last line.
  if (below.has(lineOf({ file, line: lines.length + 1, column: 0 }))) lines.push([]);
  const rows = lines.map((words, number) => {
    const at = { file, line: number + 1, column: 0 };
    const cells = () => {
      const notes = [...(below.get(lineOf(at))?.values() ?? [])];
      const code = make("div", "");
      let column = 1;
      for (const { text, kind } of words) {
        const isFaulty = notes.some((it) => ["error", "warning"].includes(it.kind) && it.at?.column === column);
        const span = make("span", isFaulty ? `${kind} faulty` : kind, text);
        code.append(kind ? locate(span, { ...at, column }) : text);
        column += [...text].length;
      }
      return [String(at.line), make("div", "", code, ...notes.map(annotation))];
    };
    return { at, cells };
  });
  return table("code numbered", [], rows);
}

/** The diagnostics that have no line in a file's listing. Those of another file lead there. @param {number} index */
function elsewhere(index) {
  const list = make("div", "elsewhere");
  for (const it of about.diagnostics) {
    const { at, kind, text } = it;
    const file = at?.file ?? about.files[0].name;
    if (at && file === about.files[index].name) continue;
    const isOnPage = at && about.files.some(({ name }) => name === file);
    if (isOnPage && !["error", "warning"].includes(kind)) continue;
    const element = annotation(at ? { ...it, text: `${file}:${at.line}: ${text}` } : it);
    list.append(isOnPage ? locate(element, at) : element);
  }
  return list;
}

/** A grammar or an exercise has short lines, and its drawings need the room. Comments may wrap. */
function neededWidth() {
  const lines = about.files[0].text.split("\n").filter((line) => !/^\s*(#|\/[/*])/.test(line));
  const least = remarks.length > 0 ? REMARK_WIDTH : 0;
  return `${lines.reduce((widest, line) => Math.max(widest, line.length), least) + MARGIN}ch`;
}

export class SourcePane {
  element = Object.assign(make("section", "source"), { ariaLabel: "Source" });
  #files = make("span", "");
  #body = make("div", "column");
  #file = -1;
  #withRemarks = false;

  /** @param {SourceActions} actions What a search does with the lines that it finds. */
  constructor(actions) {
    const { input, element } = searchBox((line) => {
      this.reveal(line);
      actions.point(line);
    }, actions.pin);
    this.search = () => input.focus();
    this.element.append(make("header", "", make("h2", "", "Source"), this.#files, element), this.#body);
    const isPlain = about.files.length === 1 && about.diagnostics.every(({ at }) => !at || at.file);
    if (isPlain) this.element.style.setProperty("--needed", neededWidth());
  }

  /** @param {boolean} withRemarks */
  draw(withRemarks, file = Math.max(this.#file, 0)) {
    if (file === this.#file && withRemarks === this.#withRemarks) return;
    const top = file === this.#file ? (this.element.querySelector(".scroller")?.scrollTop ?? 0) : 0;
    this.#file = file;
    this.#withRemarks = withRemarks;
    const names = about.files.map((it, index) => [String(index), it.name]);
    const chooser = menu("", names, String(file), (index) => this.draw(this.#withRemarks, Number(index)));
    fill(this.#files, names.length > 1 && chooser);
    const lines = scroller(listing(file, withRemarks));
    fill(this.#body, elsewhere(file), lines);
    lines.scrollTop = top;
  }

  /** Shows a line, in whichever file it is. @param {string} line */
  reveal(line) {
    const name = line.replace(/:?\d+$/, "");
    const file = name ? about.files.findIndex((it) => it.name === name) : 0;
    if (file < 0) return;
    this.draw(this.#withRemarks, file);
    revealLine(this.element, line);
  }
}
