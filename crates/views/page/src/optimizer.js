// The optimizer: what each pass changed, and what it decided about each line.

import { chosen, functionTitle, load } from "#data";
import { button, counted, fill, make, note, scroller, table } from "#dom";
import { lineName, locate, reveal } from "#link";
import { stepper } from "#stepper";

/** Reasons past this many are folded, so that the diff stays in view. */
const SHOWN_REASONS = 6;

/** @param {Change} change @param {string} sign */
const linesSigned = (change, sign) =>
  change.hunks.flatMap((hunk) => hunk.lines).filter((it) => it.sign === sign).length;

/** @param {Changes} changes @param {(index: number) => void} choose */
function timeline({ passes, timeline }, choose) {
  const list = make("div", "timeline");
  /** @type {HTMLElement[]} */
  const entries = [];
  /** @type {string[]} */
  let idle = [];
  const fold = () => {
    const summary = make("summary", "", `${idle.length} changed nothing`);
    if (idle.length > 0) list.append(make("details", "faint", summary, idle.join(", ")));
    idle = [];
  };
  for (const { pass, changed } of timeline) {
    const index = entries.length;
    const change = passes[index];
    if (!changed || !change) {
      idle.push(pass);
      continue;
    }
    fold();
    const entry = button(pass, change.summary, () => choose(index));
    entry.append(make("small", "", `+${linesSigned(change, "+")} −${linesSigned(change, "-")}`));
    entries.push(list.appendChild(entry));
  }
  fold();
  return { list, entries };
}

/** @param {Change} change */
function reasons({ remarks, rules, hunks }) {
  const sentences = new Map(remarks.map(({ at, message }) => [at ? `${lineName(at)}: ${message}` : message, at]));
  const applied = Object.entries(rules).map(([name, count]) => (count > 1 ? `${name} (${count} times)` : name));
  if (applied.length > 0) sentences.set(`rules: ${applied.join(", ")}`, null);
  if (hunks.length === 0) sentences.set("the function is gone", null);
  const list = make("ul", "reasons");
  for (const [text, at] of sentences) list.append(locate(make("li", "", text), at));
  if (sentences.size <= SHOWN_REASONS) return list;
  return make("details", "", make("summary", "", counted(sentences.size, "reason")), list);
}

/** @param {Change} change */
function diff({ hunks }) {
  /** @type {Record<string, string>} */
  const classes = { "+": "added", "-": "removed" };
  const rows = hunks.flatMap((hunk) => [
    { class: "faint", cells: ["  ⋯"] },
    ...hunk.lines.map(({ sign, text, at }) => ({ at, class: classes[sign], cells: [`${sign} ${text}`] })),
  ]);
  return table("code", [], rows.slice(1));
}

/** @param {Pane} pane */
export async function passes(pane) {
  /** @type {Functions<Changes>} */
  const whole = await load(pane.part);
  if (whole.note) return [note(whole.note)];
  /** @type {Changes} */
  const changes = await chosen(pane);
  const { list, entries } = timeline(changes, (index) => controls.go(index + 1));
  const body = scroller();
  const controls = stepper(pane, changes.passes.length, 1, (count) => {
    const change = changes.passes[count - 1];
    for (const [index, entry] of entries.entries()) entry.ariaPressed = String(index === count - 1);
    reveal(entries[count - 1]);
    fill(body, ...(change ? [reasons(change), diff(change)] : []));
    body.scrollTop = 0;
    const runs = counted(changes.timeline.length, "pass", "passes");
    return change ? `${change.pass}: ${change.summary}` : `${runs} ran, and ${entries.length} changed this function.`;
  });
  return [controls.element, make("div", "with-timeline", scroller(list), body)];
}

/** @param {Pane} pane */
export async function remarks(pane) {
  /** @type {Remarks} */
  const whole = await load(pane.part);
  if (whole.remarks.length === 0) return [note(whole.note ?? "The optimizer has nothing to remark on.")];
  const rows = whole.remarks.map(({ at, kind, pass, message, count, function: name }) => {
    const said = count > 1 ? `${message} (${count} times)` : message;
    const verdict = () => make("b", `verdict ${kind}`, kind === "done" ? "✓ done" : "✗ missed");
    return { at, cells: () => [lineName(at), verdict(), pass, said, functionTitle(name)] };
  });
  return [scroller(table("remarks", ["where", "outcome", "pass", "what and why", "in"], rows))];
}
