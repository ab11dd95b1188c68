// Colours for the editor. They come from patterns alone, since they must be there while the text is wrong.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

/** @param {string} words */
const oneOf = (words) => new RegExp(`^(?:${words.trim().replace(/\s+/g, "|")})(?![\\p{L}\\w])`, "u");

/** A pattern, and the kind of what it matches. The first that matches wins. @typedef {[RegExp, string | null]} Rule */
/** @type {Rule} */
const STRING = [/^(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')/, "string"];
/** @type {Rule} */
const NAME = [/^[\p{L}_][\p{L}\w]*/u, null];
/** @type {Rule} */
const LINE_COMMENT = [/^\/\/.*/, "comment"];

/** @param {string} keywords @returns {Rule[]} */
const program = (keywords) => [LINE_COMMENT, STRING, [oneOf(keywords), "keyword"], NAME, [/^\d[\w.]*/, "number"]];

const C = `alignas alignof asm auto bool break case char const constexpr continue default do double else enum extern false
  float for goto if inline int long nullptr register restrict return short signed sizeof static static_assert struct switch
  true typedef typeof union unsigned void volatile while _[A-Z][a-z]\\w*`;
const MINI = `int entier real r[eé]el bool bool[eé]en string cha[iî]ne true vrai false faux if else while for do break
  continue return ref void`;
const TAC = "function goto if ifFalse else return param call halt switch load store phi";

/** @type {Rule[]} */
const GRAMMAR = [STRING, [/^%\w+|^%%|^->|^→|^::=|^[|ε]/, "keyword"], NAME];
/** @type {Rule[]} */
const PATTERN = [
  [/^\\./, "number"],
  [/^\[\^?\]?(?:\\.|[^\]\\])*\]/, "string"],
  [/^[|*+?()]/, "keyword"],
];

/**
 * `first` rules apply at the start of a line. `block` is what opens and closes a comment, and `line` starts one.
 * @typedef {{ rules: Rule[], first?: Rule[], block?: string[], line?: string }} Syntax
 * @type {Record<string, Syntax>}
 */
const SYNTAXES = {
  c: { rules: program(C), first: [[/^#\s*\w+(?:\s*<[^>]*>)?/, "meta"]], block: ["/*", "*/"], line: "//" },
  mini: { rules: program(MINI), block: ["/*", "*/"], line: "//" },
  tac: { rules: program(TAC), first: [[/^[\w.]+:/, "meta"]], block: ["/*", "*/"], line: "//" },
  bnf: { rules: GRAMMAR, first: [[/^#.*/, "comment"]], line: "#" },
  ebnf: { rules: GRAMMAR, block: ["(*", "*)"] },
  y: { rules: [LINE_COMMENT, ...GRAMMAR], block: ["/*", "*/"], line: "//" },
  tokens: {
    rules: PATTERN,
    first: [
      [/^#.*/, "comment"],
      [/^\S+/, "meta"],
    ],
    line: "#",
  },
  l: { rules: [STRING, ...PATTERN], first: [[/^%\S*/, "meta"]], block: ["/*", "*/"] },
  regex: { rules: PATTERN },
};

const STYLE = HighlightStyle.define([
  { tag: tags.comment, class: "comment" },
  { tag: tags.string, class: "string" },
  { tag: tags.keyword, class: "keyword" },
  { tag: tags.number, class: "number" },
  { tag: tags.meta, class: "directive" },
]);

/** @param {string} extension */
export function highlighting(extension) {
  const { rules, first = [], block, line } = SYNTAXES[extension];
  const language = StreamLanguage.define({
    startState: () => ({ isInComment: false }),
    token(stream, state) {
      if (stream.eatSpace()) return null;
      if (block && (state.isInComment || stream.match(block[0]))) {
        state.isInComment = !(stream.skipTo(block[1]) && stream.match(block[1]));
        if (state.isInComment) stream.skipToEnd();
        return "comment";
      }
      const isFirst = stream.pos === stream.string.search(/\S/);
      for (const [pattern, kind] of isFirst ? [...first, ...rules] : rules) if (stream.match(pattern)) return kind;
      stream.next();
      return null;
    },
    languageData: { commentTokens: { line, block: block && { open: block[0], close: block[1] } } },
  });
  return [language, syntaxHighlighting(STYLE)];
}
