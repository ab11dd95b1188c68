// The page that `limpide explain` writes. Its parts lie in the document, and each is unpacked when it is first needed.

import { about, open } from "#data";
import { make } from "#dom";
import { build, draw } from "#frame";
import { firstError, SourcePane } from "#source";
import * as state from "#state";

/** @type {Map<string, Promise<unknown>>} */
const unpacked = new Map();

/** @param {string} part */
const elementOf = (part) => document.getElementById(`part:${part}`);

/** @param {string} part @returns {Promise<unknown>} */
function unpack(part) {
  const element = elementOf(part);
  if (element?.dataset.same) return load(element.dataset.same);
  const packed = atob(element?.textContent ?? "");
  const bytes = new Uint8Array(packed.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = packed.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** @param {string} part */
function load(part) {
  const data = unpacked.get(part) ?? unpack(part);
  unpacked.set(part, data);
  return data;
}

await open({ has: (part) => elementOf(part) !== null, load });
const heading = [
  make("h1", "", about.files[0].name),
  make("span", "faint grow", about.subtitle, firstError() && make("b", "badge error", "has errors")),
];
build(heading, (actions) => new SourcePane(actions));
state.start(draw);
