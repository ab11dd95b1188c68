// The reader's work, in the browser's storage. Whatever is opened and then changed becomes a draft of its own, so
// nothing overwrites anything, and only the reader deletes one.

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

/** Where one tab keeps what it has open. */
export class Draft {
  /** When it was last saved, as far as this tab knows. */
  #saved;

  /** @param {string} id */
  constructor(id) {
    this.id = id;
    this.#saved = find(id)?.saved;
  }

  get exists() {
    return this.#saved !== undefined;
  }

  /** Throws if the storage is full or forbidden. @param {Work} work @param {string | null} stage */
  save(work, stage) {
    const stored = find(this.id);
    // Another tab has changed it meanwhile, and keeps it.
    if (stored && stored.saved !== this.#saved) this.id = newId();
    const saved = Date.now();
    localStorage.setItem(PREFIX + this.id, JSON.stringify({ version: VERSION, id: this.id, saved, work, stage }));
    this.#saved = saved;
  }
}
