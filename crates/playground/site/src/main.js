// The playground: the frame and the views of `limpide explain`, with an editor for a source and a compiler for data.

import { button, make } from "limpide-page/dom";
import { build } from "limpide-page/frame";
import * as state from "limpide-page/state";
import { Banners } from "./banners.js";
import { Compiler } from "./compiler.js";
import { Desk } from "./desk.js";
import { addressWith, openExample, showExamples, showExports, showFiles, showSharing } from "./dialogs.js";
import { LiveViews } from "./live.js";
import { isEmbedded, Session } from "./session.js";
import { DEFAULTS, jobOf } from "./work.js";

/** @param {Compiler} compiler */
function start(compiler) {
  const warn = (/** @type {string} */ message) => banners.warn(message);
  const showTask = () =>
    banners.showTask(session.work.note, isEmbedded() ? undefined : (it) => openExample(session, it));
  const session = new Session({
    replace(work) {
      document.title = `${work.name} · limpide playground`;
      document.body.classList.toggle("embedded", isEmbedded());
      banners.clearWarning();
      desk.open(work);
      showTask();
      views.replace(work);
    },
    update(work) {
      showTask();
      views.update(work);
    },
    follow: () => views.follow(),
    warn,
  });
  const views = new LiveViews(compiler, (verdict) => {
    desk.report(verdict);
    banners.report(verdict, (at) => desk.goTo(at));
  });

  const commands = make(
    "div",
    "commands",
    button("Examples", "One for each chapter of a course", () => showExamples(session)),
    button("Files", "New, open, save, and your earlier work", () => showFiles(session, warn)),
    button("Share", "A link to this work and view", () => showSharing(session)),
    button("Export", "A drawing, a table or the whole page", () => showExports(session, compiler, warn)),
  );
  commands.firstElementChild?.classList.add("prominent");
  const leave = Object.assign(make("a", "leave", "Open in the playground"), { href: "#", target: "_blank" });
  for (const event of ["pointerenter", "focus", "click"]) {
    leave.addEventListener(event, () => Object.assign(leave, { href: addressWith({ embed: null }) }));
  }
  const heading = [make("h1", "", "limpide"), commands, leave, make("span", "grow")];
  document.body.replaceChildren();
  const desk = build(heading, (actions) => new Desk(actions, (changes) => session.change(changes)));
  desk.loadPasses = async () => (await compiler.ask(jobOf(DEFAULTS, "passes"))).passes ?? [];
  const banners = new Banners();
  state.start(() => session.follow());
}

/** Browsers allow this only to a page from HTTPS or from this machine. Any other works until it is reloaded. */
async function keepForOfflineUse() {
  try {
    await navigator.serviceWorker.register("offline.js");
  } catch {
    // Nothing else depends on it.
  }
}

try {
  start(await Compiler.load(new URL("compiler.packed", import.meta.url)));
  keepForOfflineUse();
} catch (error) {
  const message = `The compiler could not be loaded: ${error}. The playground needs a browser of 2024 or later.`;
  document.body.replaceChildren(make("p", "note", message));
}
