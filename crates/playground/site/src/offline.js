// The service worker, which keeps a copy of the site. The page itself is asked of the server first, so that a new
// version arrives. All other files have the version in their names, and never change.

/** @typedef {Event & { request: Request, waitUntil(work: Promise<unknown>): void, respondWith(it: Promise<Response>): void }} WorkerEvent */

const home = new URL(".", location.href).href;
/** Another folder of the same server may hold another playground. */
const prefix = `limpide ${home} `;
const cacheName = prefix + SITE.version;

/** @param {string} name @param {(event: WorkerEvent) => void} listener */
const on = (name, listener) => addEventListener(name, (event) => listener(/** @type {WorkerEvent} */ (event)));

async function store() {
  const cache = await caches.open(cacheName);
  await cache.addAll([new Request("index.html", { cache: "no-cache" }), ...SITE.files]);
}

async function removeOlder() {
  const older = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== cacheName);
  await Promise.all(older.map((name) => caches.delete(name)));
}

/** @param {string} address */
const stored = (address) => caches.match(address, { cacheName, ignoreVary: true });

on("install", (event) => event.waitUntil(store()));
on("activate", (event) => event.waitUntil(removeOlder()));
on("fetch", (event) => {
  const { request } = event;
  const file = request.url.replace(/[?#].*/, "").slice(home.length);
  if (file === "" || file === "index.html") {
    event.respondWith(fetch(request).catch(async () => (await stored("index.html")) ?? Response.error()));
  } else if (SITE.files.includes(file)) {
    event.respondWith(stored(file).then((response) => response ?? fetch(request)));
  }
});
