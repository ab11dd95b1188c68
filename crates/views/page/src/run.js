// A recorded run: the call stack, its links and the output, at each call and return.

import { functions, functionTitle, load } from "#data";
import { fill, make, scroller, split } from "#dom";
import { lineName, locate, reveal } from "#link";
import { stepper } from "#stepper";

/** @param {Activation} record */
const title = (record) => `#${record.number} ${functionTitle(record.function)}`;

/** @param {string[][]} cells */
const values = (cells) => cells.map(([name, value]) => `${name} = ${value}`).join(", ");

/** @param {Activation} record */
const definition = (record) => functions.find((it) => it.name === record.function)?.at;

/** @param {Activation} record @param {Map<number, Activation>} stack @param {Activation} top */
function card(record, stack, top) {
  const link = (/** @type {number | null} */ number) => {
    const target = stack.get(number ?? -1);
    return target ? `→ ${title(target)}` : "";
  };
  /** @type {[string, string, Place?][]} */
  const fields = [
    ["parameters", values(record.parameters)],
    ["locals", values(record.locals)],
    ["returns to", lineName(record.return_point), record.return_point],
    ["dynamic link", link(record.dynamic_link)],
    ["static link", link(record.static_link)],
  ];
  const rows = fields.flatMap(([name, value, at]) =>
    value ? [make("dt", "", name), locate(make("dd", "", value), at)] : [],
  );
  const badges = [
    record === top && "running",
    record.number === top.dynamic_link && "← dynamic link",
    record.number === top.static_link && "← static link",
  ].map((text) => text && make("span", "badge", text));
  const heading = locate(make("h4", "", title(record), ...badges), definition(record));
  return make("div", record === top ? "record current" : "record", heading, make("dl", "", ...rows));
}

/** @param {Pane} pane */
export async function run(pane) {
  /** @type {Recording} */
  const recording = await load(pane.part);
  const { steps } = recording;
  const [records, output] = [make("div", ""), make("pre", "output")];
  const controls = stepper(pane, steps.length + 1, 1, (count) => {
    const current = steps[count - 1];
    /** @type {Map<number, Activation>} */
    const stack = new Map();
    for (const step of steps.slice(0, count)) for (const record of step.changed) stack.set(record.number, record);
    const written = steps.slice(0, count).map((step) => step.output);
    output.textContent = written.join("") + (count > steps.length ? recording.output : "");
    output.parentElement?.scrollTo(0, output.scrollHeight);
    const top = current && stack.get(current.number);
    const live = top ? [...stack.values()].filter((it) => it.number <= top.number) : [];
    fill(records, ...live.sort((one, other) => one.number - other.number).map((it) => card(it, stack, top ?? it)));
    reveal(records.lastElementChild);
    const at = top ? (current.results ? top.return_point : definition(top)) : count > 0 && recording.at;
    pane.visit(at || null);
    if (!top) return count === 0 ? "The program has not started." : `${recording.end} ${lineName(recording.at)}`;
    const call = `${functionTitle(top.function)}(${values(top.parameters)})`;
    return current.results ? `${call} returns ${current.results.join(", ") || "nothing"}.` : `${call} is called.`;
  });
  const stack = scroller(make("h3", "", "Call stack, oldest first"), records);
  return [controls.element, split(stack, scroller(make("h3", "", "Output"), output))];
}
