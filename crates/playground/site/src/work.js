// The work in the editor: its languages, its settings, and the job that it makes for the compiler.

import { TARGETS } from "limpide-page/backend";

/** In characters, for the text and for the input. */
export const MOST_TEXT = 100_000;

/**
 * As on the command line, a name's extension says what the text is. A new one starts as `blank`, with the input `sample`.
 * `reader` is the stage that reads the input.
 * @typedef {{ extension: string, title: string, reader: "run" | "parse" | "scan" | "match", isProgram?: boolean, blank: string, sample?: string }} Language
 * @type {Language[]}
 */
export const LANGUAGES = [
  {
    extension: "c",
    title: "C",
    reader: "run",
    isProgram: true,
    blank: '#include <stdio.h>\n\nint main(void) {\n    printf("%d\\n", 6 * 7);\n}\n',
  },
  { extension: "mini", title: "Mini", reader: "run", isProgram: true, blank: "print(6 * 7);\n" },
  { extension: "tac", title: "Three-address code", reader: "run", isProgram: true, blank: "x = 6 * 7\n" },
  { extension: "bnf", title: "Grammar in BNF", reader: "parse", blank: "S -> a S b | ε\n", sample: "a a b b" },
  {
    extension: "ebnf",
    title: "Grammar in EBNF",
    reader: "parse",
    blank: 'list = "a" { "," "a" } ;\n',
    sample: "a, a",
  },
  {
    extension: "y",
    title: "Grammar for Bison",
    reader: "parse",
    blank: "%%\ns: 'a' s 'b' | %empty;\n",
    sample: "a a b b",
  },
  {
    extension: "tokens",
    title: "Token rules",
    reader: "scan",
    blank: "skip \\s+\nID [a-z]+\nINT \\d+\n",
    sample: "abc 12",
  },
  {
    extension: "l",
    title: "Token rules for flex",
    reader: "scan",
    blank: "%%\n[a-z]+ return ID;\n",
    sample: "abc",
  },
  { extension: "regex", title: "Regular expression", reader: "match", blank: "(a|b)*c", sample: "abc" },
];
export const LEVELS = ["0", "1", "2", "3", "s"];
const MOST_REGISTERS = 32;

/** These are part of the link format: a link that lacks a setting has always meant this one. @type {Work} */
export const DEFAULTS = {
  name: "program.c",
  text: "",
  input: "",
  level: "2",
  target: "x86_64-linux-gnu",
  passes: "",
  registers: "",
  flags: "",
  note: "",
};
export const KEYS = /** @type {(keyof Work)[]} */ (Object.keys(DEFAULTS));

/** @param {string} name */
export function languageOf(name) {
  const extension = name.match(/^[^/\\]{1,100}\.(\w+)$/)?.[1].replace(/^lex$/, "l");
  return LANGUAGES.find((it) => it.extension === extension);
}

/** Work from outside, in which whatever is missing or unknown has its default. @param {Partial<Work>} given */
export function checked(given) {
  const work = { ...DEFAULTS };
  for (const key of KEYS) if (typeof given[key] === "string") work[key] = given[key];
  if (!languageOf(work.name)) work.name = DEFAULTS.name;
  if (!LEVELS.includes(work.level)) work.level = DEFAULTS.level;
  if (!TARGETS.some(([triple]) => triple === work.target)) work.target = DEFAULTS.target;
  if (!REGISTERS.includes(work.registers)) work.registers = DEFAULTS.registers;
  return work;
}

export const REGISTERS = Array.from({ length: MOST_REGISTERS }, (_, index) => String(index + 1));

/** @param {Work} work */
export const isTooLarge = (work) => Math.max(work.text.length, work.input.length) > MOST_TEXT;

/** @param {Work} work @param {Job["wanted"]} wanted @returns {Job} */
export function jobOf(work, wanted) {
  const passes = work.passes.split(/[\s,]+/).filter(Boolean);
  const flags = [`-O${work.level}`, `--target=${work.target}`];
  if (passes.length > 0) flags.push(`-fpasses=${passes.join(",")}`);
  return {
    name: work.name,
    text: work.text,
    input: work.input,
    arguments: flags,
    flags: work.flags,
    registers: work.registers ? Number(work.registers) : null,
    now: Math.floor(Date.now() / 1000),
    wanted,
  };
}
