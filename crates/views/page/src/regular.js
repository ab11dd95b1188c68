// Regular expressions: Thompson's construction, subsets, minimization, and a text's way through the automata.

import { Canvas } from "#canvas";
import { about, load } from "#data";
import { braced, choice, counted, fill, make, rowAt, scroller, split, table } from "#dom";
import { reveal } from "#link";
import { stepper } from "#stepper";

/** Each is the name of a part. A word's ways come in this order too. */
const AUTOMATA = [
  ["nfa", "NFA"],
  ["dfa", "DFA"],
  ["min", "Minimal DFA"],
];
/** Hues that are this far apart stay distinct however many there are. */
const GOLDEN_ANGLE = 137.5;
/** A state's label is short, and stays legible when small. */
const SMALLEST_WHOLE = 0.7;
/** How many characters of a long text are in view. */
const TAPE_LENGTH = 32;

/** @param {number[]} states */
const stateSet = (states) => braced(states.map(String));

/** @param {number[]} states */
const statesOf = (states) => (states.length > 1 ? stateSet(states) : String(states[0] ?? "–"));

/** A test of a node's id. @param {number[] | undefined} states */
const among = (states) => (/** @type {string} */ id) => states?.includes(Number(id)) ?? false;

/** @param {string} part @param {string} legend */
async function drawn(part, legend) {
  /** @type {Drawing[]} */
  const [drawing] = await load(`${part}.svg`);
  const canvas = new Canvas(drawing, legend);
  canvas.smallestWhole = SMALLEST_WHOLE;
  return canvas;
}

/** Shows a table of the rows so far, with the last one marked if a step is about it. @param {HTMLElement} body @param {string[]} headings @param {string[][]} rows @param {unknown} step */
function showRows(body, headings, rows, step) {
  const current = step ? rows.length - 1 : -1;
  const marked = rows.map((cells, index) => ({ cells, class: index === current ? "current" : "" }));
  const made = table("", headings, marked);
  fill(body, made);
  reveal(rowAt(made, current));
}

/** @param {HTMLElement} body @param {FiniteAutomaton<unknown>} automaton @param {string[]} origin The heading over the states that each stands for, if any. */
function showTransitions(body, { columns, rows }, ...origin) {
  const made = rows.map(({ targets, token, accepting, members }, state) => [
    String(state),
    ...targets.map(statesOf),
    token ?? (accepting ? "yes" : ""),
    ...origin.map(() => stateSet(members)),
  ]);
  showRows(body, ["state", ...columns, "accepts", ...origin], made, null);
}

/** @param {Pane} pane */
export async function thompson(pane) {
  /** @type {FiniteAutomaton<Fragment>} */
  const nfa = await load(pane.part);
  const { steps = [] } = nfa;
  const canvas = await drawn(pane.part, "Filled: the part just built. Faded: not yet built.");
  const body = scroller();
  // The states of a part are numbered in a run, from its entry or just after it.
  const holds = (/** @type {Fragment} */ { entry, exit }, /** @type {number} */ state) => {
    const first = Math.min(...nfa.rows[entry].targets.flat().filter((it) => it > entry));
    return state === entry || (first <= state && state <= exit);
  };
  const controls = stepper(pane, steps.length + 1, steps.length + 1, (count) => {
    const current = steps[count - 1];
    const done = steps.slice(0, count);
    canvas.fade((id) => count <= steps.length && !done.some((it) => holds(it, Number(id))));
    canvas.mark("active", (id) => current !== undefined && holds(current, Number(id)));
    canvas.goTo(current?.exit.toString());
    if (count > steps.length) {
      showTransitions(body, nfa);
      return `The NFA has ${counted(nfa.states, "state")}. Press Start to replay the construction.`;
    }
    const rows = done.map((it) => [it.construction, it.pattern, String(it.entry), String(it.exit)]);
    showRows(body, ["construction", "of", "entry", "exit"], rows, current);
    if (!current) return "The construction starts from the smallest parts of the pattern.";
    const part = current.pattern && ` ${current.pattern}`;
    return `The ${current.construction}${part} leads from state ${current.entry} to state ${current.exit}.`;
  });
  return [controls.element, canvas.element, body];
}

/** @param {Pane} pane */
export async function subsets(pane) {
  /** @type {FiniteAutomaton<Move>} */
  const dfa = await load(pane.part);
  const { steps = [] } = dfa;
  const before = await drawn("nfa", "The NFA. Thick rim: reached by the move. Filled: its ε-closure.");
  const after = await drawn(pane.part, "The DFA. Faded: not yet found.");
  const body = scroller();
  const controls = stepper(pane, steps.length + 1, steps.length + 1, (count) => {
    const current = steps[count - 1];
    const done = steps.slice(0, count);
    const isEnd = count > steps.length;
    const start = dfa.rows[0]?.members ?? [];
    before.mark("active", among(count === 0 ? start : current?.closure));
    before.mark("current", among(current?.moved));
    before.goTo(current?.moved[0]?.toString());
    const newest = Math.max(0, ...done.map((it) => it.to));
    const taken = new Set(done.map((it) => `${it.from} ${it.to}`));
    after.mark("faded", (id) => !isEnd && Number(id) > newest);
    after.markEdges("faded", (from, to) => !isEnd && from !== "" && !taken.has(`${from} ${to}`));
    after.markEdges("strong", (from, to) => `${from} ${to}` === `${current?.from} ${current?.to}`);
    after.focus(count === 0 ? "0" : current?.to.toString());
    if (isEnd) {
      showTransitions(body, dfa, "NFA states");
      return `The DFA has ${counted(dfa.states, "state")}. Press Start to replay the construction.`;
    }
    const rows = done.map((it) => [String(it.from), it.on, stateSet(it.moved), stateSet(it.closure), String(it.to)]);
    showRows(body, ["from", "on", "move", "ε-closure", "to"], rows, current);
    if (!current) return `State 0 is the ε-closure of the NFA's start: ${stateSet(start)}.`;
    const target = `${current.is_new ? "the new state" : "state"} ${current.to}`;
    return `From state ${current.from} on ${current.on}, the NFA moves to ${stateSet(current.moved)}, whose ε-closure is ${target}.`;
  });
  return [controls.element, before.element, split(after.element, body)];
}

/** @param {Pane} pane */
export async function minimal(pane) {
  /** @type {FiniteAutomaton<Partition>} */
  const smallest = await load(pane.part);
  const { steps = [] } = smallest;
  const before = await drawn("dfa", "The DFA. The states of a group share a colour.");
  const after = await drawn(pane.part, "The minimal DFA: a state for each group.");
  const body = scroller();
  /** @param {Canvas} canvas @param {number[][]} groups */
  const paint = (canvas, groups) =>
    canvas.apply("groups", () => {
      for (const [id, node] of canvas.nodes) {
        const group = groups.findIndex((it) => among(it)(id));
        node.classList.toggle("painted", group >= 0);
        node.style.setProperty("--hue", String(200 + GOLDEN_ANGLE * group));
      }
    });
  const singletons = smallest.rows.map((_, state) => [state]);
  const controls = stepper(pane, steps.length, steps.length, (count) => {
    const current = steps[count];
    paint(before, current?.groups ?? smallest.rows.map((it) => it.members));
    paint(after, current ? [] : singletons);
    after.fade(() => current !== undefined);
    if (!current) {
      showTransitions(body, smallest, "DFA states");
      return `No group splits any more, which leaves ${counted(smallest.states, "state")}. Press Start to replay the rounds.`;
    }
    const rows = steps.slice(0, count + 1).map((it) => [String(it.round), it.groups.map(stateSet).join(" ")]);
    showRows(body, ["round", "groups"], rows, current);
    if (count === 0) return "At first, states are apart only if they differ in what they accept.";
    return `Round ${current.round}: a group splits where one character leads its states to different groups.`;
  });
  return [controls.element, before.element, split(after.element, body)];
}

/** Spells out what would not show. @param {string} text */
const visible = (text) => text.replaceAll(" ", "␣").replaceAll("\n", "↵").replaceAll("\t", "→");

/** Characters in a row, of which `count` have been read. @param {string[]} characters @param {number} count */
const tape = (characters, count) =>
  characters.map((it, index) => {
    const progress = index < count - 1 ? "read" : "";
    return make("span", `token ${index === count - 1 ? "consulted" : progress}`, visible(it));
  });

/** @param {Pane} pane */
export async function matching(pane) {
  /** @type {Matching[]} */
  const all = await load(pane.part);
  const index = AUTOMATA.findIndex(([key]) => key === pane.get("mode"));
  const [mode] = AUTOMATA.at(index) ?? [];
  const { word, matches, trace } = all.at(index) ?? all[0];
  const characters = [...word];
  const canvas = await drawn(mode, "Filled: where the automaton is now.");
  const row = make("div", "tokens tape");
  const last = Math.min(characters.length, trace.length);
  const controls = stepper(pane, last, 0, (count) => {
    const states = trace[count];
    fill(row, ...tape(characters, count));
    canvas.mark("active", among(states));
    canvas.goTo(states?.at(-1)?.toString());
    const read = count === 0 ? "At the start" : `After ${visible(characters[count - 1])}`;
    const where = states ? `${read}, it is in ${statesOf(states)}.` : `${read}, there is no state to be in.`;
    if (count < last) return where;
    return `${where} The word ${matches ? "matches" : "does not match"}.`;
  });
  const chooser = choice(AUTOMATA, mode, (it) => pane.choose("mode", it));
  return [make("div", "bar", chooser), controls.element, row, canvas.element];
}

/** What the scanner decides once it can read no further. @param {ScanStep} step */
function decisionOf({ token, text, rules, moves, is_skipped }) {
  if (token === null) return `No rule matches at ${visible(text)}: a lexical error.`;
  const back = moves.length - [...text].length;
  const retreat = back > 0 ? `It gives back ${counted(back, "character")}. ` : "";
  const tie = rules.length > 1 ? ` Of ${rules.join(" and ")}, the first wins.` : "";
  return `${retreat}The longest match is ${visible(text)}, ${is_skipped ? "which is dropped" : `a ${token}`}.${tie}`;
}

/** @param {Pane} pane */
export async function scanning(pane) {
  /** @type {Scan} */
  const { steps: tokens = [], step_count: total } = await load(pane.part);
  // A step reads one character, or ends a token.
  const steps = tokens.flatMap((token, number) =>
    [...token.moves, undefined].map((move, index) => ({ token, number, move, index })),
  );
  const characters = tokens.flatMap((it) => [...it.text]);
  // With start conditions there are several DFAs, and the page has only one.
  const hasOne = tokens.every((it) => it.condition === null);
  const canvas = hasOne ? await drawn("dfa", "The DFA of all the rules. Filled: where it is now.") : undefined;
  const row = make("div", "tokens tape");
  const body = scroller();
  const controls = stepper(pane, steps.length, 0, (count) => {
    const current = steps[count];
    const found = tokens.slice(0, current && current.number + (current.move ? 0 : 1));
    const rows = found.map((it) => [`${it.line}:${it.column}`, it.token ?? "error", visible(it.text)]);
    showRows(body, ["at", "token", "text"], rows, current && !current.move);
    const start = tokens.slice(0, current?.number).flatMap((it) => [...it.text]).length;
    const read = start + (current?.move ? current.index + 1 : [...(current?.token.text ?? "")].length);
    const first = Math.max(0, read - TAPE_LENGTH / 2);
    fill(row, ...tape(characters.slice(first, first + TAPE_LENGTH), read - first));
    const state = current?.move?.state ?? 0;
    canvas?.mark("active", among([state]));
    canvas?.goTo(String(state));
    if (!current) {
      const errors = about.diagnostics.filter((it) => it.kind === "error").length;
      const rest = total > tokens.length ? ` The page leaves out ${counted(total - tokens.length, "more token")}.` : "";
      return `The text is cut${errors > 0 ? `, with ${counted(errors, "error")}` : ""}.${rest}`;
    }
    if (!current.move) return decisionOf(current.token);
    const { character, accepts } = current.move;
    const within = current.token.condition ? ` of ${current.token.condition}` : "";
    return `On ${visible(character)}, to state ${state}${within}${accepts ? `, which accepts ${accepts}` : ""}.`;
  });
  return [controls.element, row, split(canvas?.element, body)];
}
