// The gallery, with the text of each example from the project's `examples` folder.

import { readFileSync } from "node:fs";
import { basename } from "node:path";

/** @param {string} path */
const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

/** The comments suggest commands, which the playground has no use for. @param {string} text */
const withoutCommands = (text) =>
  text.replace(/^\/\/( +limpide .*)?\n/gm, "").replace(/^(\/\/.*?):? (Try )?`?limpide .*/gm, "$1");

/** @type {({ title: string, file?: string, view: Example["view"] } & Partial<Work>)[]} */
const entries = JSON.parse(read("gallery.json"));

/** @type {Example[]} */
export const examples = entries.map(({ title, file, view, ...work }) => ({
  title,
  view,
  work: file ? { name: basename(file), text: withoutCommands(read(`../../../examples/${file}`)), ...work } : work,
}));
