// The frame of the page: the pipeline, the source, and one or two panes that each show a stage.

import { Absent, about, functions, functionTitle, has, inlinedBy, NoCode, remarks } from "#data";
import { button, choice, fill, link, make, menu, note } from "#dom";
import { functionAt, holdsInlined, light, lineOf, revealLine, spotOf } from "#link";
import { firstError } from "#source";
import { isPerFunction, method, partOf, phases, showsOptimized, stages, versionOf, versionsOf } from "#stages";
import * as state from "#state";
import { pressKey, STEP_KEYS } from "#stepper";

const HINT = "Point at anything to light what belongs to it; click to keep it lit. [ and ] change stage, ← and → step.";
/** The settings of a pane that mean nothing in another stage or function. */
const PASSING = ["step", "block"];
const BESIDE = "beside-";
const CONTROLS = "a, button, select";

/** @type {SourceView} */
let source;
const toolbar = make("div", "view-tools");
const pipeline = make("nav", "pipeline");
export const panes = make("div", "panes");
const status = make("footer", "", HINT);

const currentStage = () => stages().find((it) => it.id === state.get("stage")) ?? stages()[0];
const currentFunction = () =>
  functions.find((it) => it.name === state.get("function")) ??
  functions.find((it) => it.name === "main") ??
  functions[0];
const functionName = () => currentFunction()?.name ?? "";
const pinned = () => {
  const line = state.get("line");
  return line ? { line, column: state.get("column") ?? undefined } : null;
};

/** The stages in view, each with the prefix of its settings in the address. */
function shown() {
  const first = { stage: currentStage(), prefix: "" };
  const second = stages().find((it) => it.id === state.get("beside"));
  return second ? [first, { stage: second, prefix: BESIDE }] : [first];
}

/** Where a stepper has led the reader. @type {import("#link").Spot | null} */
let visited = null;
/** What is lit while the pointer is on nothing. */
const resting = () => visited ?? pinned();

/** @param {string[]} prefixes */
const reset = (...prefixes) => Object.fromEntries(prefixes.flatMap((it) => PASSING.map((key) => [it + key, null])));
/** @param {Stage} stage */
const toStage = (stage) => ({ ...reset(""), stage: stage.id });
/** A stage that is about the whole file keeps its step. @param {string} name */
function toFunction(name) {
  const affected = shown().filter((it) => isPerFunction(it.stage));
  return { ...reset(...affected.map((it) => it.prefix)), function: name };
}
/** The step stays, so that two parsers can be compared. The states of another method have other numbers. @param {string} key */
const toMethod = (key) => ({ method: key, state: null, on: null, block: null, [`${BESIDE}block`]: null });

function drawToolbar() {
  const isDark = (state.get("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "")) === "dark";
  document.documentElement.style.colorScheme = isDark ? "dark" : "light";
  const isHidden = state.get("source") === "hidden";
  source.element.hidden = isHidden;
  const names = functions.map((it) => [it.name, functionTitle(it.name)]);
  const others = [
    ["", "nothing"],
    ...stages()
      .filter((it) => has(partOf(it)))
      .map((it) => [it.id, it.title]),
  ];
  fill(
    toolbar,
    names.length > 1 &&
      menu("Function", names, functionName(), (name) => state.go({ ...toFunction(name), line: null, column: null })),
    about.methods.length > 0 && menu("Method", about.methods, method(), (key) => state.go(toMethod(key))),
    menu("Show beside", others, state.get("beside") ?? "", (id) => state.go({ ...reset(BESIDE), beside: id || null })),
    button(isHidden ? "Show source" : "Hide source", "", () => state.go({ source: isHidden ? null : "hidden" })),
    button(isDark ? "Light" : "Dark", "Change the theme", () => state.go({ theme: isDark ? "light" : "dark" })),
  );
}

function drawPipeline() {
  /** @param {Stage} stage */
  const entry = (stage) => {
    const element = link(stage.title, toStage(stage));
    element.classList.toggle("absent", !has(partOf(stage)));
    element.ariaCurrent = stage === currentStage() ? "page" : null;
    element.dataset.stage = stage.id;
    return element;
  };
  const groups = phases().map((it) =>
    make("div", "phase", make("h2", "", it.title), make("div", "", ...it.stages.map(entry))),
  );
  for (const [index, group] of groups.entries()) group.style.flexGrow = String(phases()[index].stages.length + 1);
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

/**
 * A pane that has been made, and what its view wants to be told.
 * @typedef {{ element: HTMLElement, starts: (() => void)[], followers: ((line: string) => void)[] }} DrawnPane
 */

/** @param {Stage} stage @param {string} prefix Of its settings in the address. @returns {Promise<DrawnPane>} */
async function drawPane(stage, prefix) {
  const version = versionOf(stage, prefix);
  /** @type {DrawnPane} */
  const drawn = { element: make("section", "pane"), starts: [], followers: [] };
  const isShown = (/** @type {string} */ id) => shown().some((it) => it.stage.id === id);
  /** @type {Pane} */
  const pane = {
    function: functionName(),
    part: partOf(stage) + version.suffix,
    sibling: (id) => (has(id + version.suffix) ? id + version.suffix : id),
    get: (key) => state.get(prefix + key),
    set: (key, value) => state.set({ [prefix + key]: value }),
    choose: (key, value) => state.go({ ...reset(prefix), [prefix + key]: value }),
    visit(at) {
      visited = at ? { line: lineOf(at) } : null;
      point(resting());
      if (visited) source.reveal(visited.line);
    },
    isShown,
    toStage: (id) => (isShown(id) ? {} : { ...reset(prefix), [prefix ? "beside" : "stage"]: id }),
    whenShown: (start) => drawn.starts.push(start),
    followLine: (follower) => drawn.followers.push(follower),
  };
  const body = !has(pane.part)
    ? [make("pre", "note", about.absent[pane.part])]
    : await stage.view(pane).catch((error) => {
        if (error instanceof NoCode) return noCode(pane.function);
        if (error instanceof Absent) return [make("pre", "note", error.message)];
        throw error;
      });
  const versions = versionsOf(stage).map((it) => [it.key, it.title]);
  const chooser = versions.length > 1 && choice(versions, version.key, (it) => pane.choose("code", it));
  const title = Object.assign(make("h2", "", stage.title), { title: stage.text.replace(/\s+/g, " ") });
  const header = make("header", "", title, chooser);
  fill(drawn.element, header, make("p", "explanation", stage.text), ...body);
  return drawn;
}

/** @type {DrawnPane[]} */
let drawnPanes = [];
let drawCount = 0;
let revealed = "";
/** Whether the last thing that the reader did was to walk through a drop-down list with the keyboard. */
let isInMenu = false;

/** Brings a pane to a line. @param {DrawnPane} pane @param {string} line @param {Element} [origin] What was clicked. */
function follow({ element, followers }, line, origin) {
  for (const follower of followers) follower(line);
  revealLine(element, line, origin);
}

/** Draws the same view of new data, where the reader has scrolled to. */
export async function redraw() {
  const lists = () => [...panes.querySelectorAll(".scroller")];
  const places = lists().map((it) => it.scrollTop);
  const count = drawCount + 1;
  await draw();
  if (count !== drawCount || state.get("step") !== null) return;
  for (const [index, list] of lists().entries()) list.scrollTop = places[index] ?? 0;
}

export async function draw() {
  const count = ++drawCount;
  document.body.ariaBusy = "true";
  const ids = shown().map((it) => it.stage.id);
  const drawn = await Promise.all(shown().map((it) => drawPane(it.stage, it.prefix))).catch((error) => {
    // A view whose data was replaced under it may fail, and is no longer wanted.
    if (count === drawCount) throw error;
  });
  if (!drawn || count !== drawCount) return;
  const active = document.activeElement ?? document.body;
  const focused = [...document.querySelectorAll(CONTROLS)].indexOf(active);
  drawnPanes = drawn;
  visited = null;
  drawToolbar();
  drawPipeline();
  source.draw(ids.includes("remarks"));
  fill(panes, ...drawn.map((it) => it.element));
  panes.dataset.stages = ids.join(" ");
  for (const start of drawn.flatMap((it) => it.starts)) start();
  point(resting());
  const start = firstError()?.at ?? currentFunction()?.at;
  const line = resting()?.line ?? (start ? lineOf(start) : "");
  if (line && line !== revealed) source.reveal(line);
  for (const [index, id] of ids.entries()) {
    if (line && (pinned() || ["tokens", "symbols", "remarks"].includes(id))) follow(drawn[index], line);
  }
  revealed = line;
  // A list that kept the focus would take the arrow keys.
  const control = !active.isConnected && document.querySelectorAll(CONTROLS)[focused];
  if (control instanceof HTMLElement && (isInMenu || !(control instanceof HTMLSelectElement))) {
    control.focus({ preventScroll: true });
  }
  document.body.ariaBusy = "false";
}

/** @param {import("#link").Spot | null} spot */
function point(spot) {
  light(spot, functionName());
  source.light?.(spot?.line);
  const place = spot && (spot.line.includes(":") ? spot.line : `Line ${spot.line}`);
  const key =
    "A solid bar marks what comes from it; a box, the very same place; a dotted bar, what inlining joins to it.";
  status.textContent = place ? `${place}. ${key}` : HINT;
}

/** The function to show for a line of the source. Only optimized code holds the lines of what it inlined. @param {string} line */
function functionFor(line) {
  const current = functionName();
  const first = shown().find((it) => isPerFunction(it.stage));
  if (first && showsOptimized(first.stage, first.prefix) && holdsInlined(current, line)) return current;
  return functionAt(line, current);
}

/** Keeps a place lit, and brings the other views to it. @param {import("#link").Spot} spot @param {Element} origin */
function pin(spot, origin) {
  visited = null;
  const place = { line: spot.line, column: spot.column ?? null };
  const name = source.element.contains(origin) ? functionFor(spot.line) : functionName();
  if (name !== functionName()) {
    if (shown().some((it) => isPerFunction(it.stage))) return state.go({ ...toFunction(name), ...place });
    state.set({ function: name });
    drawToolbar();
  }
  state.set(place);
  point(spot);
  revealed = spot.line;
  source.reveal(spot.line);
  for (const pane of drawnPanes) follow(pane, spot.line, origin);
}

/** @param {MouseEvent} event */
function click({ target }) {
  const spot = spotOf(target);
  if (!spot || !(target instanceof Element) || target.closest("a")) return;
  const isPinned = spot.line === state.get("line") && spot.column === state.get("column");
  if (isPinned && !target.closest(".elsewhere")) state.set({ line: null, column: null });
  else pin(spot, target);
}

/** @param {KeyboardEvent} event */
function press(event) {
  const { key, target } = event;
  if (event.metaKey || event.ctrlKey !== event.altKey) return;
  if (target instanceof HTMLElement && target.closest("dialog, [contenteditable]")) return;
  if (target instanceof HTMLElement && target.matches("textarea, input:not([type=range])")) {
    if (key === "Escape") target.blur();
    return;
  }
  const next = stages()[stages().indexOf(currentStage()) + ({ "[": -1, "]": 1 }[key] ?? Number.NaN)];
  isInMenu = target instanceof HTMLSelectElement && !next && !STEP_KEYS.includes(key);
  if (next) {
    state.go(toStage(next));
  } else if (key === "Escape") {
    state.set({ line: null, column: null });
    point(null);
  } else if (key === "/") {
    event.preventDefault();
    source.search();
  } else if (STEP_KEYS.includes(key) && !event.altKey) {
    if (target instanceof HTMLSelectElement) event.preventDefault();
    pressKey(event);
  }
}

/**
 * Fills the document. `draw` then shows what the address says.
 * @template {SourceView} Source
 * @param {Node[]} heading What the top row starts with.
 * @param {(actions: SourceActions) => Source} makeSource
 */
export function build(heading, makeSource) {
  const made = makeSource({ point: (line) => point({ line }), pin: (line) => pin({ line }, source.element) });
  source = made;
  const top = make("header", "top", ...heading, toolbar);
  document.body.append(top, pipeline, make("main", "", source.element, panes), status);
  document.body.onpointerover = ({ target }) => point(spotOf(target) ?? resting());
  document.body.onpointerdown = () => {
    isInMenu = false;
  };
  document.body.onclick = click;
  document.onkeydown = press;
  return made;
}
