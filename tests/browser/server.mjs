// Servers on loopback, for the browser tests and the playground's benchmark.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { root } from "../../scripts/lib/shell.mjs";

const FOLDER = "/some/folder/";
const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** The built site. */
export const dist = join(root, "dist");

/** Starts a server on loopback, and gives its origin and a way to stop it. */
export async function listen(respond) {
  const server = createServer(respond).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => server.close().closeAllConnections();
  return { origin: `http://127.0.0.1:${server.address().port}`, close };
}

/** Serves a site from a sub-path. `read` gives a file's bytes by its name. */
export async function serve(read = (name) => readFile(join(dist, name))) {
  const server = await listen(async (request, response) => {
    const { pathname } = new URL(request.url, server.origin);
    const name = pathname.slice(FOLDER.length) || "index.html";
    const body = pathname.startsWith(FOLDER) && (await read(name).catch(() => null));
    if (!body) return response.writeHead(404).end();
    const type = TYPES[extname(name)] ?? "application/octet-stream";
    response.writeHead(200, { "content-type": type }).end(body);
  });
  return { ...server, url: server.origin + FOLDER };
}
