// The service worker, which keeps one whole version of the site for use offline.
//
// A version's files are in a folder named by their hash, so a page can't mix two versions. Only
// `index.html` says which is current, and it always comes from the server if the server answers.

/** Each file's address and its hash. The build fills them in. */
const files = SITE_FILES;
const { scope } = self.registration;
const current = `${scope} ${SITE_VERSION}`;
/** How long a server may take over the page before the kept one is shown, in milliseconds. */
const PATIENCE = 3000;

self.addEventListener("install", (event) => event.waitUntil(keep()));
self.addEventListener("activate", (event) => event.waitUntil(dropOthers()));
self.addEventListener("fetch", (event) => {
  const { method, url } = event.request;
  const [address] = url.split(/[?#]/);
  const name = address.startsWith(scope) && method === "GET" && address.slice(scope.length);
  if (name === "" || name === "index.html") event.respondWith(page(address));
  else if (Object.hasOwn(files, name)) event.respondWith(file(event.request));
});

/** Keeps every file or none. The hashes refuse a deployment that is still being copied. */
async function keep() {
  // Some hosts add to a page, so it is known by the folder that it names and not by a hash.
  const page = await fetch(scope, { cache: "no-cache" });
  if (!(await page.clone().text()).includes(SITE_VERSION)) throw new Error("the page has changed");
  const cache = await caches.open(current);
  await cache.addAll(
    Object.entries(files).map(([name, integrity]) => new Request(name, { integrity })),
  );
  await cache.put(scope, page);
  await self.skipWaiting();
}

async function dropOthers() {
  const ours = (await caches.keys()).filter((name) => name.startsWith(`${scope} `));
  await Promise.all(ours.filter((name) => name !== current).map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function page(address) {
  const kept = await caches.match(scope, { cacheName: current });
  const fresh = fetch(address, { cache: "no-cache", redirect: "manual" });
  if (!kept) return fresh;
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE, kept));
  const response = await Promise.race([fresh, late]).catch(() => kept);
  return response.status >= 500 ? kept : response;
}

async function file(request) {
  return (await caches.match(request.url, { cacheName: current })) ?? fetch(request);
}
