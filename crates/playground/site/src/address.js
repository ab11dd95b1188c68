// The work as part of the address, beside the view. docs/playground.md gives the format.

import { checked, DEFAULTS, isTooLarge, KEYS, MOST_TEXT } from "./work.js";

const VERSION = "1";
/** A character takes at most three bytes for each unit of its length. */
const MOST_BYTES = 3 * MOST_TEXT;

/** @param {string} text */
async function pack(text) {
  const deflated = new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(deflated).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** A few bytes can stand for very many, so this stops at the limit. @param {string} packed */
async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), (it) => it.charCodeAt(0));
  const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks = [];
  let length = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    chunks.push(next.value);
    length += next.value.length;
    if (length > MOST_BYTES) {
      await reader.cancel();
      throw new RangeError("too long");
    }
  }
  return new Blob(chunks).text();
}

/** Work that is too large to compile stays out of the address. @param {Work} work @returns {Promise<Settings>} */
export async function settingsOf(work) {
  const isHeld = !isTooLarge(work);
  /** @type {Settings} */
  const settings = { v: isHeld ? VERSION : null };
  for (const key of KEYS) settings[key] = isHeld && work[key] !== DEFAULTS[key] ? work[key] : null;
  if (isHeld) settings.text = await pack(work.text);
  return settings;
}

/** The work that an address holds, if any. An error's message is for the reader. @param {URLSearchParams} settings */
export async function workIn(settings) {
  const version = settings.get("v");
  const packed = settings.get("text");
  if (version === null && packed === null) return undefined;
  if (version !== null && version !== VERSION) {
    throw new Error("This link was made by a newer playground. Reload this page to get the latest one here.");
  }
  const text = await unpack(packed ?? "").catch((error) => {
    const isLong = error instanceof RangeError;
    throw new Error(isLong ? "This link's text is too long." : "This link is damaged. Perhaps its end was cut off.");
  });
  return checked({ ...Object.fromEntries(settings), text });
}
