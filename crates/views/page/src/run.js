// A recorded run: the call stack, its links and the output, at each step.

import { functions, functionTitle, load } from "#data";
import { fill, make, scroller, split } from "#dom";
import { lineName, locate, reveal } from "#link";
import { stepper } from "#stepper";

/** A card gives each variable of a longer list a line of its own. */
const SHORT_LIST = 48;

/** @param {Activation} record */
const title = (record) => `#${record.number} ${functionTitle(record.function)}`;

/** @param {string[][]} cells */
function values(cells, longSeparator = ", ") {
  const texts = cells.map(([name, value]) => `${name} = ${value}`);
  return texts.join(texts.join(", ").length > SHORT_LIST ? longSeparator : ", ");
}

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
    ["parameters", values(record.parameters, "\n")],
    ["locals", values(record.locals, "\n")],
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
    const isEnd = count > steps.length;
    const known = isEnd ? recording.stack : steps.slice(0, count).flatMap((step) => step.changed);
    for (const record of known) stack.set(record.number, record);
    const written = steps.slice(0, count).map((step) => step.output);
    output.textContent = written.join("") + (isEnd ? recording.output : "");
    output.parentElement?.scrollTo(0, output.scrollHeight);
    const top = isEnd ? recording.stack.at(-1) : stack.get(current?.number);
    const live = top ? [...stack.values()].filter((it) => it.number <= top.number) : [];
    fill(records, ...live.sort((one, other) => one.number - other.number).map((it) => card(it, stack, top ?? it)));
    reveal(records.lastElementChild);
    if (isEnd) {
      pane.visit(recording.at);
      return recording.at ? `${recording.end} This is at ${lineName(recording.at)}.` : recording.end;
    }
    if (current?.line) {
      pane.visit(current.line);
      return `Next comes ${lineName(current.line)}, in ${functionTitle(top?.function ?? "")}.`;
    }
    pane.visit(top && (current.results ? top.return_point : definition(top)));
    if (!top) return "The program has not started.";
    const call = `${functionTitle(top.function)}(${values(top.parameters)})`;
    return current.results ? `${call} returns ${current.results.join(", ") || "nothing"}.` : `${call} is called.`;
  });
  const stack = scroller(make("h3", "", "Call stack, oldest first"), records);
  stack.classList.add("roomy");
  return [controls.element, split(stack, scroller(make("h3", "", "Output"), output))];
}
