// The frame of the page: the pipeline, the source, and one or two panes that each show a stage.

import { about, functions, functionTitle, has, inlinedBy, NoCode, remarks } from "#data";
import { button, choice, fill, make, menu, note } from "#dom";
import { functionFor, light, lineOf, reveal, revealLine, spotOf } from "#link";
import { firstError, SourcePane } from "#source";
import { method, partOf, phases, stages } from "#stages";
import * as state from "#state";
import { pressKey } from "#stepper";

const HINT = "Point at anything to light what belongs to it; click to keep it lit. [ and ] change stage, ← and → step.";
/** The settings of a pane that mean nothing in another stage or function. */
const PASSING = ["step", "block"];
const BESIDE = "beside-";

const source = new SourcePane();
const [toolbar, pipeline, panes] = [make("header", "top"), make("nav", "pipeline"), make("div", "panes")];
const status = make("footer", "", HINT);
let drawings = 0;

const currentStage = () => stages.find((it) => it.id === state.get("stage")) ?? stages[0];
const currentFunction = () =>
  functions.find((it) => it.name === state.get("function")) ??
  functions.find((it) => it.name === "main") ??
  functions[0];
const functionName = () => currentFunction()?.name ?? "";
const pinned = () => {
  const line = state.get("line");
  return line ? { line, column: state.get("column") ?? undefined } : null;
};

/** Where a stepper has led the reader. @type {import("#link").Spot | null} */
let visited = null;
/** What is lit while the pointer is on nothing. */
const resting = () => visited ?? pinned();

/** @param {string[]} prefixes */
const reset = (...prefixes) => Object.fromEntries(prefixes.flatMap((it) => PASSING.map((key) => [it + key, null])));
/** @param {string} name */
const toFunction = (name) => ({ ...reset("", BESIDE), function: name });
/** @param {Stage} stage */
const toStage = (stage) => ({ ...reset(""), stage: stage.id });

function drawToolbar() {
  const isDark = (state.get("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "")) === "dark";
  document.documentElement.style.colorScheme = isDark ? "dark" : "light";
  const names = functions.map((it) => [it.name, functionTitle(it.name)]);
  const others = [["", "nothing"], ...stages.filter((it) => has(partOf(it))).map((it) => [it.id, it.title])];
  const errors = about.diagnostics.some((it) => it.severity === "error");
  fill(
    toolbar,
    make("h1", "", about.files[0].name),
    make("span", "faint grow", about.subtitle, errors && make("b", "badge error", "has errors")),
    names.length > 1 &&
      menu("Function", names, functionName(), (name) => state.go({ ...toFunction(name), line: null, column: null })),
    about.methods.length > 0 &&
      menu("Method", about.methods, method(), (key) => state.go({ ...reset("", BESIDE), method: key })),
    menu("Show beside", others, state.get("beside") ?? "", (id) => state.go({ ...reset(BESIDE), beside: id || null })),
    button(isDark ? "Light" : "Dark", "Change the theme", () => state.go({ theme: isDark ? "light" : "dark" })),
  );
}

function drawPipeline() {
  /** @param {Stage} stage */
  const link = (stage) => {
    const element = make("a", has(partOf(stage)) ? "" : "absent", stage.title);
    Object.assign(element, {
      href: state.address(toStage(stage)),
      ariaCurrent: stage === currentStage() ? "page" : null,
    });
    element.dataset.stage = stage.id;
    element.onclick = (event) => {
      if (event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      state.go(toStage(stage));
    };
    return element;
  };
  const groups = phases.map((it) =>
    make("div", "phase", make("h2", "", it.title), make("div", "", ...it.stages.map(link))),
  );
  for (const [index, group] of groups.entries()) group.style.flexGrow = String(phases[index].stages.length + 1);
  fill(pipeline, ...groups);
}

/** Where a function's code went. @param {string} name */
function noCode(name) {
  if (!name) return [note("This file defines no function.")];
  const callers = new Set(remarks.filter((it) => inlinedBy(it) === name).map((it) => it.function));
  const links = [...callers].map((it) => button(`See ${functionTitle(it)}`, "", () => state.go(toFunction(it))));
  const why = callers.size > 0 ? "it was inlined into its callers" : "nothing needs it";
  return [note(`${functionTitle(name)} has no code of its own at this stage: ${why}.`), make("div", "bar", ...links)];
}

/** @param {Stage} stage @param {string} prefix Of its settings in the address. */
async function drawPane(stage, prefix) {
  const [written, optimized] = [partOf(stage), `${partOf(stage)}.optimized`];
  const version = state.get(`${prefix}code`) === "optimized" && has(optimized) ? "optimized" : "written";
  /** @type {Pane} */
  const pane = {
    function: functionName(),
    part: version === "optimized" ? optimized : written,
    get: (key) => state.get(prefix + key),
    set: (key, value) => state.set({ [prefix + key]: value }),
    visit(at) {
      visited = at ? { line: lineOf(at) } : null;
      point(resting());
      if (visited) source.reveal(visited.line);
    },
    choose: (key, value) => state.go({ ...reset(prefix), [prefix + key]: value }),
  };
  const versions = [
    ["written", "As written"],
    ["optimized", "After the passes"],
  ];
  const body = !has(written)
    ? [make("pre", "note", about.absent[written])]
    : await stage.view(pane).catch((error) => {
        if (error instanceof NoCode) return noCode(pane.function);
        throw error;
      });
  const chooser = has(optimized) && choice(versions, version, (it) => pane.choose("code", it));
  const header = make("header", "", make("h2", "", stage.title), chooser);
  return make("section", "pane", header, make("p", "explanation", stage.text), ...body);
}

let revealed = "";

async function draw() {
  const drawing = ++drawings;
  visited = null;
  document.body.ariaBusy = "true";
  const focused = [...document.querySelectorAll("a, button, select")].indexOf(document.activeElement ?? document.body);
  const shown = [currentStage(), stages.find((it) => it.id === state.get("beside"))].filter((it) => it !== undefined);
  const drawn = await Promise.all(shown.map((stage, index) => drawPane(stage, index === 0 ? "" : BESIDE)));
  if (drawing !== drawings) return;
  drawToolbar();
  drawPipeline();
  source.draw(shown.some((it) => it.id === "remarks"));
  fill(panes, ...drawn);
  panes.dataset.stages = shown.map((it) => it.id).join(" ");
  point(resting());
  const start = firstError ?? currentFunction()?.at;
  const line = resting()?.line ?? (start ? lineOf(start) : "");
  if (line && line !== revealed) source.reveal(line);
  for (const [index, stage] of shown.entries()) {
    if (line && (pinned() || ["tokens", "symbols", "remarks"].includes(stage.id))) revealLine(drawn[index], line);
  }
  revealed = line;
  for (const element of panes.querySelectorAll(".scroller .current")) reveal(element);
  /** @type {HTMLElement | undefined} */ (document.querySelectorAll("a, button, select")[focused])?.focus();
  document.body.ariaBusy = "false";
}

/** @param {import("#link").Spot | null} spot */
function point(spot) {
  light(spot, functionName());
  const place = spot && (spot.line.includes(":") ? spot.line : `Line ${spot.line}`);
  const key =
    "A solid bar marks what comes from it; a box, the very same place; a dotted bar, what inlining joins to it.";
  status.textContent = place ? `${place}. ${key}` : HINT;
}

/** Keeps a place lit, and brings the other views to it. @param {MouseEvent} event */
function pin({ target }) {
  const spot = spotOf(target);
  if (!spot || !(target instanceof Element)) return;
  if (spot.line === state.get("line") && spot.column === state.get("column"))
    return state.set({ line: null, column: null });
  visited = null;
  const place = { line: spot.line, column: spot.column ?? null };
  const name = source.element.contains(target) ? functionFor(spot.line, functionName()) : functionName();
  if (name !== functionName()) return state.go({ ...toFunction(name), ...place });
  state.set(place);
  revealed = spot.line;
  source.reveal(spot.line);
  revealLine(panes, spot.line, target);
}

/** @param {KeyboardEvent} event */
function press(event) {
  if (event.metaKey || event.ctrlKey !== event.altKey) return;
  if (event.key === "Escape") {
    state.set({ line: null, column: null });
    return point(null);
  }
  const next = stages[stages.indexOf(currentStage()) + ({ "[": -1, "]": 1 }[event.key] ?? Number.NaN)];
  if (next) state.go(toStage(next));
  else if (!event.altKey && !(event.target instanceof HTMLSelectElement)) pressKey(event);
}

document.body.append(toolbar, pipeline, make("main", "", source.element, panes), status);
document.body.onpointerover = ({ target }) => point(spotOf(target) ?? resting());
document.body.onclick = pin;
document.onkeydown = press;
state.start(draw);
