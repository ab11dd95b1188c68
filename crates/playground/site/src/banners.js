// What is said around the views: the task above them, and below them whatever is wrong.

import { button, fill, make } from "limpide-page/dom";
import { panes } from "limpide-page/frame";

export class Banners {
  #task = Object.assign(make("div", "task"), { hidden: true });
  #trouble = Object.assign(make("div", "trouble"), { role: "status" });
  #warning = Object.assign(make("div", "trouble"), { role: "alert" });

  /** The frame must have been built. */
  constructor() {
    const column = make("div", "column views");
    panes.replaceWith(column);
    column.append(this.#task, panes, make("div", "troubles", this.#warning, this.#trouble));
  }

  /** @param {string} note @param {(example: Example) => void} [open] If the next example may be offered. */
  showTask(note, open) {
    const index = GALLERY.findIndex((it) => it.work.note === note);
    const next = index >= 0 && GALLERY[index + 1];
    this.#task.hidden = !note;
    fill(this.#task, make("p", "grow", note), next && open && button("Next example", next.title, () => open(next)));
  }

  /** @param {import("./live.js").Verdict} verdict @param {(at: At) => void} goTo */
  report({ diagnostics, failure, areViewsOld }, goTo) {
    panes.classList.toggle("old", areViewsOld);
    if (!areViewsOld) return fill(this.#trouble);
    const error = diagnostics.find((it) => it.kind === "error");
    const at = error?.at && !error.at.file ? error.at : undefined;
    const text = make("p", "grow", make("b", "", "This view is old. "), failure || error?.text);
    fill(this.#trouble, text, at && button(`Go to line ${at.line}`, "", () => goTo(at)));
  }

  clearWarning() {
    fill(this.#warning);
  }

  /** It stays until it is closed, or other work is opened. @param {string} message */
  warn(message) {
    fill(
      this.#warning,
      make("p", "grow", message),
      button("Close", "", () => this.clearWarning()),
    );
  }
}
