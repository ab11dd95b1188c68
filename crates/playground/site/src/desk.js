// The left side of the playground: the editor, the compiler's settings above it, and the input below.

import { TARGETS } from "limpide-page/backend";
import { remarks } from "limpide-page/data";
import { button, fill, make, menu } from "limpide-page/dom";
import { annotation } from "limpide-page/source";
import * as state from "limpide-page/state";
import { Editor } from "./editor.js";
import { LANGUAGES, LEVELS, languageOf, REGISTERS } from "./work.js";

/** The step that every stepper takes for its last. */
const LAST_STEP = "9999";
const INPUT_LABELS = { run: "Standard input", parse: "Text to parse", scan: "Text to scan", match: "Word to match" };

/** @param {string} code @param {string} step */
const showRun = (code, step) => state.go({ stage: "run", code, step, line: null, column: null });

/** @implements {SourceView} */
export class Desk {
  element = Object.assign(make("section", "source desk"), { ariaLabel: "Source" });
  #change;
  #editor;
  #header = make("header", "");
  #settings = make("div", "bar settings");
  #elsewhere = make("div", "elsewhere");
  #input = make("div", "input");
  #passNames = Object.assign(make("datalist", ""), { id: "pass-names" });
  /** Gives the name and the summary of each pass. @type {() => Promise<string[][]>} */
  loadPasses = async () => [];
  /** @type {Promise<string[][]> | undefined} */
  #passes;
  /** @type {Annotation[]} */
  #diagnostics = [];
  #showsRemarks = false;
  #areViewsOld = false;
  #run = () => {};

  /** @param {SourceActions} actions @param {(changes: Partial<Work>) => void} change */
  constructor(actions, change) {
    this.#change = change;
    this.#editor = new Editor({
      change: (text) => change({ text }),
      point: actions.point,
      choose: actions.pin,
      // Another function would lose the step.
      place: (line) => (state.get("step") === null ? actions.pin(line) : actions.point(line)),
      run: () => this.#run(),
    });
    this.element.append(this.#header, this.#settings, this.#editor.element, this.#elsewhere, this.#input);
    this.element.append(this.#passNames);
  }

  /** @param {Work} work */
  open(work) {
    const language = languageOf(work.name) ?? LANGUAGES[0];
    this.#editor.open(work.text, language.extension);
    const stage = language.isProgram ? undefined : language.reader;
    this.#run = () => (stage ? state.go({ stage, step: LAST_STEP }) : showRun("whole", LAST_STEP));
    const step = () => (stage ? state.go({ stage, step: "0" }) : showRun("lines", "2"));
    fill(
      this.#header,
      make("h2", "", work.name),
      make("span", "faint grow", language.title),
      button("Run", "Go to the end (Ctrl+Enter)", this.#run),
      button("Step", "Start, and go on with the right arrow", step),
    );
    for (const it of this.#header.querySelectorAll("button")) it.classList.add("prominent");
    this.element.classList.toggle("narrow", !language.isProgram);
    this.#settings.hidden = !language.isProgram;
    fill(this.#settings, ...this.#controls(work));
    const input = this.#field(make("textarea", ""), "input", work);
    fill(this.#input, make("label", "", INPUT_LABELS[language.reader], Object.assign(input, { rows: 1 })));
  }

  /** @param {Work} work */
  #controls(work) {
    const levels = LEVELS.map((it) => [it, `-O${it}`]);
    const counts = [["", "all"], ...REGISTERS.map((it) => [it, it])];
    const passes = this.#field(make("input", ""), "passes", work);
    passes.placeholder = "the level's";
    passes.title = "Passes to run in place of the level's, such as ssa,sccp,dce";
    passes.setAttribute("list", this.#passNames.id);
    for (const event of ["focus", "input"]) passes.addEventListener(event, () => this.#offerPasses(passes.value));
    const flags = this.#field(make("input", ""), "flags", work);
    flags.placeholder = "none";
    flags.title = "More flags, such as -Wall, -fno-inline or --set n=10";
    return [
      menu("Level", levels, work.level, (level) => this.#change({ level })),
      menu("Target", TARGETS, work.target, (target) => this.#change({ target })),
      menu("Registers", counts, work.registers, (registers) => this.#change({ registers })),
      make("div", "fields", make("label", "menu", "Passes", passes), make("label", "menu", "Flags", flags)),
    ];
  }

  /**
   * @template {HTMLInputElement | HTMLTextAreaElement} Field
   * @param {Field} field @param {keyof Work} key @param {Work} work
   */
  #field(field, key, work) {
    Object.assign(field, {
      name: key,
      value: work[key],
      spellcheck: false,
      autocapitalize: "off",
      autocomplete: "off",
    });
    field.oninput = () => this.#change({ [key]: field.value });
    return field;
  }

  /** Completes the last name of a list. @param {string} list */
  async #offerPasses(list) {
    this.#passes ??= this.loadPasses();
    const passes = await this.#passes;
    const before = list.slice(0, list.lastIndexOf(",") + 1);
    fill(this.#passNames, ...passes.map(([name, summary]) => new Option(summary, before + name)));
  }

  /** @param {import("./live.js").Verdict} verdict */
  report({ diagnostics, areViewsOld }) {
    this.#diagnostics = diagnostics;
    this.#areViewsOld = areViewsOld;
    fill(this.#elsewhere, ...diagnostics.filter(({ at }) => !at || at.file).map(annotation));
    this.#annotate();
  }

  #annotate() {
    const shown = this.#showsRemarks && !this.#areViewsOld ? remarks : [];
    const decisions = new Map(
      shown.map(({ at, kind, message }) => [`${at?.line} ${message}`, { at: at ?? null, kind, text: message }]),
    );
    this.#editor.annotate([...this.#diagnostics, ...decisions.values()]);
  }

  /** @param {boolean} withRemarks */
  draw(withRemarks) {
    if (withRemarks === this.#showsRemarks) return;
    this.#showsRemarks = withRemarks;
    this.#annotate();
  }

  /** @param {string} line */
  reveal(line) {
    this.#editor.reveal(line);
  }

  /** @param {string | undefined} line */
  light(line) {
    this.#editor.light(line);
  }

  /** @param {At} at */
  goTo(at) {
    this.#editor.goTo(at);
  }

  search() {
    this.#editor.search();
  }
}
