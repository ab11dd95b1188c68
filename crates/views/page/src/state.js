// What is being looked at. The address's fragment keeps it, so that a view can be linked to and gone back to.

/** Browsers refuse to change the address as often as a key repeats. */
const WRITE_DELAY = 100;

let settings = new URLSearchParams(location.hash.slice(1));
let pendingWrite = 0;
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
  pendingWrite = setTimeout(() => history.replaceState(null, "", address({})), WRITE_DELAY);
}

/** Shows another view, as a new entry in the history. @param {Settings} changes */
export function go(changes) {
  history.replaceState(null, "", address({}));
  history.pushState(null, "", address(changes));
  follow();
}

function follow() {
  clearTimeout(pendingWrite);
  settings = new URLSearchParams(location.hash.slice(1));
  redraw();
}

/** @param {() => void} draw Called now, and for each new view. */
export function start(draw) {
  redraw = draw;
  addEventListener("hashchange", follow);
  draw();
}
