// What is being looked at. The address's fragment keeps it, so that a view can be linked to and gone back to.

/** Browsers refuse to change the address as often as a key repeats. */
const WRITE_DELAY = 100;

/** As it was last read or written. */
let fragment = location.hash;
let settings = new URLSearchParams(fragment.slice(1));
/** @type {ReturnType<typeof setTimeout> | undefined} */
let pendingWrite;
let redraw = () => {};

/** @param {string} key */
export const get = (key) => settings.get(key);

/** The fragment after some changes; null removes a setting. @param {Settings} changes */
export function address(changes) {
  const next = new URLSearchParams(settings);
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) next.delete(key);
    else next.set(key, value);
  }
  return `#${next}`;
}

/** Records a change that the page already shows. @param {Settings} changes */
export function set(changes) {
  settings = new URLSearchParams(address(changes).slice(1));
  clearTimeout(pendingWrite);
  pendingWrite = setTimeout(write, WRITE_DELAY);
}

/** Brings the address up to date now. */
export function write() {
  clearTimeout(pendingWrite);
  // A link has just been followed, and `follow` is about to hear of it.
  if (location.hash !== fragment) return;
  history.replaceState(history.state, "", address({}));
  fragment = location.hash;
}

/** Shows another view, as a new entry in the history. @param {Settings} changes */
export function go(changes) {
  write();
  history.pushState(history.state, "", address(changes));
  follow();
}

/** Takes the settings from the address, which someone else has changed. */
export function read() {
  clearTimeout(pendingWrite);
  fragment = location.hash;
  settings = new URLSearchParams(fragment.slice(1));
}

function follow() {
  read();
  redraw();
}

/** @param {() => void} draw Called now, and for each new view. */
export function start(draw) {
  redraw = draw;
  addEventListener("hashchange", follow);
  draw();
}
