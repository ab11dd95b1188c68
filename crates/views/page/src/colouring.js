// The interference graph, and its colouring step by step.

import { Canvas, nodeOf } from "#canvas";
import { chosen, stageNote } from "#data";
import { counted, fill, listed, make, note, rowAt, scroller, split, table } from "#dom";
import { set } from "#flow";
import { lineOf, locate, reveal } from "#link";
import { ring } from "#ring";
import { stepper } from "#stepper";

/** How much of a long stack is shown. */
const SHOWN_WEBS = 40;
const SHOWN_PARTS = 8;
/** Hues that are this far apart stay distinct however many there are. */
const GOLDEN_ANGLE = 137.5;
const NO_WEBS = "This function keeps no value in a virtual register, so there is nothing to colour.";
const PUSHES = ["simplify", "potential spill"];
const DECIDES = ["select", "reserve", "spill", "rematerialize"];

/** @param {Colouring} colouring */
const nounOf = (colouring) => (colouring.as_written ? "variable" : "web");

/** @param {Web} web */
const placeOf = (web) => web.register ?? (web.constant ? "rematerialized" : "spilled");

/** The same, short enough for a node. @param {Web} web */
const briefPlaceOf = (web) => web.register ?? (web.constant ? "const" : "spill");

/** @param {Web} web */
function partsOf(web) {
  const parts = web.members.filter((it) => it !== web.name);
  return parts.length > SHOWN_PARTS ? [...parts.slice(0, SHOWN_PARTS), `${parts.length - SHOWN_PARTS} more`] : parts;
}

/** @param {Web[]} webs @param {(web: Web) => string[]} details @param {string} legend */
function webGraph(webs, details, legend) {
  const byName = new Map(webs.map((web) => [web.name, web]));
  const draw = ring(webs, details);
  const hasMoves = webs.some((web) => web.moves.length > 0);
  const canvas = new Canvas({ title: "", pieces: [draw()] }, hasMoves ? `${legend} Dashed edge: a copy.` : legend);
  canvas.locate((name) => byName.get(name)?.at);
  /** Marks a web and its edges, wherever it has to be drawn. @param {string | undefined} name */
  const focus = (name) => {
    canvas.show(draw(byName.get(name ?? "")));
    canvas.markEdges("strong", (from, to) => from === name || to === name);
    canvas.focus(name);
  };
  return { canvas, byName, focus };
}

/** @param {Pane} pane */
export async function interference(pane) {
  /** @type {Colouring} */
  const colouring = await chosen(pane);
  const { webs } = colouring;
  if (webs.length === 0) return [note(NO_WEBS)];
  const noun = nounOf(colouring);
  const { canvas, focus } = webGraph(webs, () => [], `Point at a ${noun} to see its edges.`);
  canvas.frame.onpointerover = (event) => canvas.markEdges("strong", (...ends) => ends.includes(nodeOf(event) ?? ""));
  pane.followLine((line) => {
    const own = webs.filter(({ at }) => at && lineOf(at) === line);
    if (own.length > 0 && !own.some((web) => canvas.nodes.has(web.name))) focus(own[0].name);
  });
  const rows = webs.map(({ name, at, neighbours, excluded, moves }) => {
    const last = listed(colouring.as_written ? moves : excluded);
    return { at, cells: () => [name, String(neighbours.length), set(neighbours), last] };
  });
  const headings = [noun, "degree", "interferes with", colouring.as_written ? "copies" : "cannot be in"];
  const edges = webs.reduce((sum, web) => sum + web.neighbours.length, 0) / 2;
  const summary = make("h3", "", `${counted(webs.length, noun)}, ${counted(edges, "edge")}`);
  const list = table("", headings, rows);
  list.onpointerover = ({ target }) => {
    if (target instanceof Element) focus(target.closest("tbody tr")?.firstElementChild?.textContent ?? undefined);
  };
  return [note(colouring.note ?? (await stageNote(pane))), split(canvas.element, scroller(summary, list))];
}

/**
 * What a step says, in the names of the drawing. Coalescing works on the parts that a web is made of.
 * @param {ColouringStep} step @param {(name: string) => string} drawnName
 */
function captionOf({ action, web, with: other, detail }, drawnName) {
  const subject = `${action} ${drawnName(web)}`;
  if (other === undefined) return `${subject}: ${detail}.`;
  if (action === "coalesce" && drawnName(web) === drawnName(other)) {
    return `${subject}: two of its parts, ${web} and ${other}, become one.`;
  }
  return `${subject}: ${detail.replace(`with ${other}`, () => `with ${drawnName(other)}`)}.`;
}

/** @param {Pane} pane */
export async function allocation(pane) {
  /** @type {Colouring} */
  const colouring = await chosen(pane);
  const { webs, steps = [] } = colouring;
  if (webs.length === 0) return [note(NO_WEBS)];
  const { canvas, byName, focus } = webGraph(webs, (web) => [briefPlaceOf(web)], "Faded: on the stack.");
  const colours = [...colouring.integer_colours, ...colouring.float_colours];
  const owners = new Map(webs.flatMap((web) => web.members.map((member) => [member, web.name])));
  const drawnName = (/** @type {string} */ name) => (byName.has(name) ? name : (owners.get(name) ?? name));
  /** Variables that were coalesced are still drawn apart, and move together. @param {ColouringStep | undefined} step */
  const subjectsOf = (step) => (step ? [...new Set([step.web, ...(step.members ?? [])].map(drawnName))] : []);
  const shelves = make("div", "shelves");
  const list = scroller();

  /** @param {string} title @param {string[]} names */
  function shelf(title, names) {
    const chips = names.slice(0, SHOWN_WEBS).map((name) => locate(make("span", "token", name), byName.get(name)?.at));
    const rest = names.length > SHOWN_WEBS && `and ${names.length - SHOWN_WEBS} more`;
    return make("div", "tokens", make("b", "", title), ...chips, rest, names.length === 0 && "none");
  }

  /** @param {Set<string>} decided */
  function paint(decided) {
    for (const [name, node] of canvas.nodes) {
      const web = decided.has(name) ? byName.get(name) : undefined;
      node.lastElementChild?.replaceChildren(web ? briefPlaceOf(web) : "?");
      node.classList.toggle("painted", Boolean(web?.register));
      node.classList.toggle("homeless", web?.register === null);
      node.style.setProperty("--hue", String(200 + GOLDEN_ANGLE * colours.indexOf(web?.register ?? "")));
    }
  }

  const controls = stepper(pane, steps.length + 1, steps.length + 1, (count) => {
    const current = steps[count - 1];
    /** Each name on the stack, with those of all that were pushed as one with it. @type {Map<string, string>} */
    const stack = new Map();
    const decided = new Set(count > steps.length ? byName.keys() : []);
    for (const step of count > steps.length ? [] : steps.slice(0, count)) {
      for (const name of subjectsOf(step)) {
        if (PUSHES.includes(step.action)) stack.set(name, subjectsOf(step).join("&"));
        if (!DECIDES.includes(step.action)) continue;
        stack.delete(name);
        decided.add(name);
      }
    }
    const subjects = subjectsOf(current);
    canvas.apply("colours", () => paint(decided));
    canvas.fade((name) => stack.has(name) && !subjects.includes(name));
    canvas.mark("partner", (name) => subjects.includes(name) || name === drawnName(current?.with ?? ""));
    focus(subjects[0]);

    const spilled = webs.filter((web) => decided.has(web.name) && placeOf(web) === "spilled").map((web) => web.name);
    fill(shelves, shelf("Stack, top first:", [...new Set(stack.values())].reverse()), shelf("Spilled:", spilled));
    const rows = webs.map((web) => {
      const place = decided.has(web.name) ? placeOf(web) : "?";
      const cells = () => [
        web.name,
        place,
        String(web.neighbours.length),
        web.cost.toFixed(1),
        partsOf(web).join(", "),
      ];
      return { at: web.at, class: subjects.includes(web.name) ? "current" : "", cells };
    });
    const made = table("brief", [nounOf(colouring), "place", "degree", "cost", "coalesced"], rows);
    fill(list, made);
    reveal(
      rowAt(
        made,
        webs.findIndex((web) => web.name === subjects[0]),
      ),
    );

    if (current) return captionOf(current, drawnName);
    const size = counted(webs.length, nounOf(colouring));
    if (count === 0) return `${size}, and the registers ${listed(colouring.integer_colours)}.`;
    return `${size}, ${spilled.length} spilled. Press Start to replay the colouring.`;
  });
  const remark = note(colouring.note ?? (await stageNote(pane)));
  return [remark, controls.element, split(canvas.element, make("div", "column", shelves, list))];
}
