// Which work is open, and where it is kept: in the address always, and in a draft once the reader has changed it.
//
// Each entry of the browser's history names its draft. So going back within one piece of work changes the view and
// keeps the text, while an entry without a name is a link that has just been opened.

import * as state from "limpide-page/state";
import { settingsOf, workIn } from "./address.js";
import * as drafts from "./drafts.js";
import { checked } from "./work.js";

/** In milliseconds. Browsers refuse to change the address at every key. */
const ADDRESS_DELAY = 250;
/** The settings of the view that outlast a piece of work. */
const LASTING = ["theme", "embed"];

/**
 * @typedef {object} SessionListener
 * @property {(work: Work) => void} replace Other work has been opened.
 * @property {(work: Work) => void} update
 * @property {() => void} follow Only the view has changed.
 * @property {(message: string) => void} warn
 */

export const isEmbedded = () => state.get("embed") !== null;

/** @param {drafts.Stored} draft @returns {Record<string, string>} */
const viewOf = ({ stage }) => (stage ? { stage } : {});

function wasReloaded() {
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return navigation?.type === "reload" && !isEmbedded();
}

export class Session {
  work = checked({});
  #listener;
  /** @type {drafts.Draft | undefined} */
  #draft;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #addressTimer;
  #hasWarned = false;

  /** @param {SessionListener} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  /** Opens what the address and the history say. */
  async follow() {
    // Chromium drops an entry's name if its address changes while it is being reloaded.
    const named = history.state?.draft ?? (!this.#draft && wasReloaded() ? drafts.lastOfTab() : undefined);
    if (this.#draft?.ids.has(named)) {
      history.replaceState({ draft: this.#draft.id }, "");
      this.#writeAddressSoon();
      return this.#listener.follow();
    }
    const stored = named && drafts.find(named);
    if (stored) return this.#start(stored.work, new drafts.Draft(stored.id));
    const fragment = location.hash;
    /** @type {Work | Error | undefined} */
    const linked = await workIn(new URLSearchParams(fragment.slice(1))).catch((error) => error);
    if (location.hash !== fragment) return;
    if (linked && !(linked instanceof Error)) return this.#start(linked, new drafts.Draft(named ?? drafts.newId()));
    const latest = isEmbedded() ? undefined : drafts.all()[0];
    const work = latest?.work ?? checked(GALLERY[0].work);
    const view = latest ? viewOf(latest) : GALLERY[0].view;
    if (linked) {
      // The link keeps its entry in the history, so that a newer playground can still open it.
      this.open(work, view, latest);
      return this.#listener.warn(linked.message);
    }
    const asked = Object.fromEntries(new URLSearchParams(fragment.slice(1)));
    history.replaceState(null, "", `#${new URLSearchParams({ ...view, ...asked })}`);
    state.read();
    this.#start(work, new drafts.Draft(drafts.newId(), latest));
  }

  /** @param {drafts.Stored} draft */
  openDraft(draft) {
    this.open(draft.work, viewOf(draft), draft);
  }

  /** @param {Work} work @param {Record<string, string>} view @param {drafts.Stored} [origin] */
  open(work, view, origin) {
    const settings = new URLSearchParams(view);
    for (const key of LASTING) if (state.get(key) !== null) settings.set(key, state.get(key) ?? "");
    history.pushState(null, "", `#${settings}`);
    state.read();
    this.#start(work, new drafts.Draft(drafts.newId(), origin));
  }

  /** @param {Work} work @param {drafts.Draft} draft */
  #start(work, draft) {
    this.work = work;
    this.#draft = draft;
    if (!isEmbedded()) drafts.noteInTab(draft.id);
    history.replaceState({ draft: draft.id }, "");
    this.writeAddress();
    this.#listener.replace(work);
  }

  /** @param {Partial<Work>} changes */
  change(changes) {
    this.work = { ...this.work, ...changes };
    // Someone who only tries the controls on an example has nothing to keep.
    if (this.#draft?.exists || "text" in changes || "input" in changes) this.keep();
    this.#writeAddressSoon();
    this.#listener.update(this.work);
  }

  /** Saves the work as a draft. An embedded playground leaves none. */
  keep() {
    if (!this.#draft || isEmbedded()) return;
    try {
      this.#draft.save(this.work, state.get("stage"));
    } catch {
      if (!this.#hasWarned)
        this.#listener.warn("This browser cannot store your work. Save it as a file, or as a link.");
      this.#hasWarned = true;
      // What the address holds is newer than any draft, and a reload must take that.
      this.#draft.leave();
    }
    if (history.state?.draft === this.#draft.id) return;
    history.replaceState({ draft: this.#draft.id }, "");
    drafts.noteInTab(this.#draft.id);
  }

  #writeAddressSoon() {
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => this.writeAddress(), ADDRESS_DELAY);
  }

  async writeAddress() {
    const { work } = this;
    const settings = await settingsOf(work);
    const isStillOpen = work === this.work && history.state?.draft === this.#draft?.id;
    if (!isStillOpen) return;
    state.set(settings);
    state.write();
  }
}
