// The source, always in view, with diagnostics and remarks under their lines.

import { about, remarks } from "#data";
import { fill, make, menu, scroller, table } from "#dom";
import { lineOf, locate, revealLine } from "#link";

/** Enough of every language here to point at a word, and to tell comments and strings from code. */
const WORDS =
  /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\p{L}\w$]+|->|[-+*/%<>=!&|^]=|([-+<>&|])\1|\s+|./gu;
const encoder = new TextEncoder();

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

/** @param {At} at */
const inFile = (at) => ({ ...at, file: at.file === about.files[0].name ? undefined : at.file });

/** @typedef {{ at: At | null, kind: string, text: string }} Annotation */

/** @param {Diagnostic} it @returns {Annotation[]} */
function annotationsOf(it) {
  const at = it.location && inFile(it.location);
  const fix = it.fix ? [{ at, kind: "help", text: it.fix.message }] : [];
  const notes = it.notes.map((note) => ({
    at: note.location && inFile(note.location),
    kind: "note",
    text: note.message,
  }));
  return [{ at, kind: it.severity, text: `${it.message} (${it.stage})` }, ...fix, ...notes];
}

const diagnostics = about.diagnostics.flatMap(annotationsOf);
export const firstError = diagnostics.find((it) => it.kind === "error")?.at;

/** @param {Annotation} it */
const annotation = ({ kind, text }) => make("div", `annotation ${kind}`, make("b", "", `${kind}: `), text);

/** @param {number} index @param {boolean} withRemarks */
function listing(index, withRemarks) {
  const file = index === 0 ? undefined : about.files[index].name;
  const decisions = remarks.map((it) => ({ at: it.at ?? null, kind: it.kind, text: it.message }));
  /** @type {Map<string, Map<string, Annotation>>} */
  const below = new Map();
  for (const it of withRemarks ? [...diagnostics, ...decisions] : diagnostics) {
    if (it.at) below.set(lineOf(it.at), (below.get(lineOf(it.at)) ?? new Map()).set(it.text, it));
  }
  const rows = linesOf(about.files[index].text).map((words, number) => {
    const at = { file, line: number + 1, column: 0 };
    const cells = () => {
      const notes = [...(below.get(lineOf(at))?.values() ?? [])];
      const code = make("div", "");
      let column = 1;
      for (const { text, kind } of words) {
        const isFaulty = notes.some((it) => ["error", "warning"].includes(it.kind) && it.at?.column === column);
        const span = make("span", isFaulty ? `${kind} faulty` : kind, text);
        code.append(kind ? locate(span, { ...at, column }) : text);
        column += encoder.encode(text).length;
      }
      return [String(at.line), make("div", "", code, ...notes.map(annotation))];
    };
    return { at, cells };
  });
  return table("code numbered", [], rows);
}

export class SourcePane {
  element = Object.assign(make("section", "source"), { ariaLabel: "Source" });
  #file = -1;
  #withRemarks = false;

  /** @param {boolean} withRemarks */
  draw(withRemarks, file = Math.max(this.#file, 0)) {
    if (file === this.#file && withRemarks === this.#withRemarks) return;
    const top = file === this.#file ? (this.element.querySelector(".scroller")?.scrollTop ?? 0) : 0;
    [this.#file, this.#withRemarks] = [file, withRemarks];
    const names = about.files.map((it, index) => [String(index), it.name]);
    const chooser = menu("", names, String(file), (index) => this.draw(this.#withRemarks, Number(index)));
    const isShown = (/** @type {At} */ at) => !at.file || about.files.some((it) => it.name === at.file);
    const elsewhere = diagnostics.filter(({ at }) => !at || !isShown(at));
    const located = elsewhere.map((it) => (it.at ? { ...it, text: `${lineOf(it.at)}: ${it.text}` } : it));
    const body = scroller(...located.map(annotation), listing(file, withRemarks));
    fill(this.element, make("header", "", make("h2", "", "Source"), names.length > 1 && chooser), body);
    body.scrollTop = top;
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
