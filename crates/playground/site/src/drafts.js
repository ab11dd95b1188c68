// The reader's work, in the browser's storage. Whatever is opened and then changed becomes a draft of its own, so a
// link or an example overwrites nothing.

import { checked } from "./work.js";

const PREFIX = "limpide-draft:";
const VERSION = 1;

/** @typedef {{ version: number, id: string, saved: number, work: Work, stage: string | null }} Stored */

export const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** A browser may forbid its storage. @param {string} id @returns {Stored | undefined} */
export function find(id) {
  try {
    const stored = JSON.parse(localStorage.getItem(PREFIX + id) ?? "{}");
    return stored.version === VERSION ? { ...stored, work: checked(stored.work) } : undefined;
  } catch {
    return undefined;
  }
}

/** The latest comes first. */
export function all() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    const drafts = keys.flatMap((key) => find(key.slice(PREFIX.length)) ?? []);
    return drafts.sort((one, other) => other.saved - one.saved);
  } catch {
    return [];
  }
}

/** @param {string} id */
export const remove = (id) => localStorage.removeItem(PREFIX + id);

/** Notes which draft this tab has open. @param {string} id */
export function noteInTab(id) {
  try {
    sessionStorage.setItem(PREFIX, id);
  } catch {
    // There are no drafts then either.
  }
}

export function lastOfTab() {
  try {
    return sessionStorage.getItem(PREFIX) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Where one visit keeps what it has open. No other writes there, unless the reader duplicates the tab. */
export class Draft {
  /** When it was last saved, as far as this tab knows. */
  #saved;
  /** The earlier draft that this one goes on from, and replaces once it is saved. */
  #origin;
  /** All that it has had. @type {Set<string>} */
  ids = new Set();

  /** @param {string} id @param {Stored} [origin] */
  constructor(id, origin) {
    this.id = id;
    this.ids.add(id);
    this.#saved = find(id)?.saved;
    this.#origin = origin;
  }

  get exists() {
    return this.#saved !== undefined || this.#origin !== undefined;
  }

  /** Throws if the storage is full or forbidden. @param {Work} work @param {string | null} stage */
  save(work, stage) {
    const stored = find(this.id);
    // A duplicate of this tab has changed it meanwhile, and keeps it.
    if (stored && stored.saved !== this.#saved) this.leave();
    const saved = Date.now();
    localStorage.setItem(PREFIX + this.id, JSON.stringify({ version: VERSION, id: this.id, saved, work, stage }));
    this.#saved = saved;
    if (this.#origin && find(this.#origin.id)?.saved === this.#origin.saved) remove(this.#origin.id);
    this.#origin = undefined;
  }

  /** Leaves what is stored as it is, and goes on under another id. */
  leave() {
    this.id = newId();
    this.ids.add(this.id);
  }
}
