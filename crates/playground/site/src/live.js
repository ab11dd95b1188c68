// Keeping the views up with the text. Each change asks the compiler for an outline, and the views then ask for the
// parts that they show.

import { Absent, open } from "limpide-page/data";
import { draw, redraw } from "limpide-page/frame";
import { isTooLarge, jobOf, MOST_TEXT } from "./work.js";

/** Half-typed code is nearly always wrong, so errors wait for a pause of so many milliseconds. */
const ERROR_DELAY = 350;

/** The parts of one version of the work. @implements {Parts} */
class LazyParts {
  #ask;
  #about;
  /** @type {Map<string, unknown>} */
  #made;
  /** One reply may hold what the next request is about, so they take turns. @type {Promise<unknown>} */
  #turn = Promise.resolve();

  /** @param {NonNullable<Reply["parts"]>} outline @param {(part: string) => Promise<Reply>} ask */
  constructor(outline, ask) {
    this.#ask = ask;
    this.#about = outline.about;
    this.#made = new Map(Object.entries(outline));
  }

  /** @param {string} part */
  has(part) {
    return this.#made.has(part) || (this.#about.postponed.includes(part) && !(part in this.#about.absent));
  }

  /** @param {string} part */
  async load(part) {
    if (!this.#made.has(part)) {
      this.#turn = this.#turn.then(() => this.#make(part));
      await this.#turn;
    }
    if (!this.#made.has(part)) throw new Absent(this.#about.absent[part]);
    return this.#made.get(part);
  }

  /** The requests so far will get no reply. */
  forgetRequests() {
    this.#turn = Promise.resolve();
  }

  /** @param {string} part */
  async #make(part) {
    if (this.#made.has(part) || part in this.#about.absent) return;
    const { parts, failure } = await this.#ask(part);
    for (const [name, data] of Object.entries(parts ?? {})) if (name !== "about") this.#made.set(name, data);
    if (!this.#made.has(part)) this.#about.absent[part] = parts?.about.absent[part] ?? failure ?? "There is none.";
  }
}

/** What the views show when the compiler gave nothing. @param {Work} work @param {string} reason @returns {About} */
const emptyOutline = (work, reason) => ({
  subtitle: "",
  files: [{ name: work.name, text: work.text }],
  diagnostics: [],
  opens_as_written: false,
  methods: [],
  absent: { tac: reason },
  postponed: [],
});

/**
 * What the compiler said of the latest text. The views are old if they show an earlier one.
 * @typedef {{ diagnostics: Annotation[], failure: string, areViewsOld: boolean }} Verdict
 */

export class LiveViews {
  #compiler;
  #report;
  #count = 0;
  /** @type {LazyParts | undefined} */
  #parts;
  #hasGoodViews = false;
  #isAnotherWork = true;

  /** @param {import("./compiler.js").Compiler} compiler @param {(verdict: Verdict) => void} report */
  constructor(compiler, report) {
    this.#compiler = compiler;
    this.#report = report;
  }

  /** Shows other work, for which the present views cannot stand in. @param {Work} work */
  replace(work) {
    this.#hasGoodViews = false;
    this.#isAnotherWork = true;
    return this.update(work);
  }

  /** Shows the view that the address names, unless the compiler has yet to answer. */
  follow() {
    if (!this.#isAnotherWork) draw();
  }

  /** @param {Work} work */
  async update(work) {
    const count = ++this.#count;
    document.body.dataset.state = "compiling";
    this.#compiler.drop((job) => job.wanted !== "page" && job.wanted !== "passes");
    this.#parts?.forgetRequests();
    const reply = await this.#outline(work);
    const isBroken = reply.is_broken ?? true;
    const areViewsOld = isBroken && this.#hasGoodViews;
    if (areViewsOld) await new Promise((resolve) => setTimeout(resolve, ERROR_DELAY));
    if (count !== this.#count) return;

    const failure = reply.failure?.replace(/^limpide: error: /, "").trim() ?? "";
    const wasAnotherWork = this.#isAnotherWork;
    if (!areViewsOld) {
      const outline = reply.parts ?? { about: emptyOutline(work, failure) };
      this.#parts = new LazyParts(outline, (part) => this.#compiler.ask(jobOf(work, { part })));
      await open(this.#parts);
      this.#hasGoodViews = !isBroken;
      this.#isAnotherWork = false;
    }
    this.#report({ diagnostics: reply.parts?.about.diagnostics ?? [], failure, areViewsOld });
    // A drawing that was under way has lost its requests.
    const isInterrupted = document.body.ariaBusy === "true";
    if (!areViewsOld || isInterrupted) await (wasAnotherWork ? draw() : redraw());
    if (count === this.#count) document.body.dataset.state = isBroken ? "broken" : "current";
  }

  /** @param {Work} work @returns {Promise<Reply>} */
  async #outline(work) {
    if (!isTooLarge(work)) return this.#compiler.ask(jobOf(work, "outline"));
    return { failure: `The playground takes at most ${MOST_TEXT} characters. The installed compiler takes more.` };
  }
}
