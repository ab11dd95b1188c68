// Finding text in the source. The browser's own search misses the rows of a long file that are not made yet.

import { about } from "#data";
import { make } from "#dom";
import { lineOf } from "#link";

/** The lines that hold a text, in any case; for `:12`, that line. @param {string} wanted */
function linesWith(wanted) {
  const number = wanted.match(/^:(\d+)$/)?.[1];
  if (number) return [number];
  const found = [];
  for (const [index, { name, text }] of about.files.entries()) {
    for (const [before, line] of text.toLowerCase().split("\n").entries()) {
      const at = { file: index === 0 ? undefined : name, line: before + 1, column: 0 };
      if (line.includes(wanted.toLowerCase())) found.push(lineOf(at));
    }
  }
  return found;
}

/**
 * Typing shows the first match. Enter chooses it, and then each next one.
 * @param {(line: string) => void} show @param {(line: string) => void} choose
 */
export function searchBox(show, choose) {
  const input = Object.assign(make("input", ""), {
    type: "search",
    placeholder: "Search (/)",
    ariaLabel: "Search the source",
    title: "Text, or :12 for a line. Enter goes to the next match, and Shift+Enter to the one before.",
  });
  const count = make("span", "matches faint");
  /** @type {string[]} */
  let lines = [];
  let chosen = -1;
  input.oninput = () => {
    lines = input.value ? linesWith(input.value) : [];
    chosen = -1;
    count.textContent = input.value ? `${Math.min(lines.length, 1)} of ${lines.length}` : "";
    if (lines.length > 0) show(lines[0]);
  };
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || lines.length === 0) return;
    chosen = (event.shiftKey ? Math.max(chosen, 0) + lines.length - 1 : chosen + 1) % lines.length;
    count.textContent = `${chosen + 1} of ${lines.length}`;
    choose(lines[chosen]);
  };
  return { input, element: make("span", "search", input, count) };
}
