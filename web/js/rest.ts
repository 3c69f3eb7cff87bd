// Loads the part of the wasm that a first visit can start without; see `scripts/site/split.mjs`.

/** Whether this build's wasm is in two parts. */
declare const IS_SPLIT: boolean;

const address = new URL("rest.wasm", import.meta.url);
let rest: WebAssembly.Module | undefined;

/** Fetches and compiles the rest, so that it is at hand when it is first called. */
export async function fetchRest() {
  if (!IS_SPLIT || rest) return;
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address} gave status ${response.status}`);
  rest = await WebAssembly.compile(await response.arrayBuffer());
}

/** A call from wasm can't wait for a promise, so one that comes early blocks the page instead. */
function fetchRestNow() {
  const request = new XMLHttpRequest();
  request.open("GET", address, false);
  // A synchronous request can give only text. This encoding keeps each byte as it is.
  request.overrideMimeType("text/plain; charset=x-user-defined");
  request.send();
  return new WebAssembly.Module(Uint8Array.from(request.responseText, (it) => it.charCodeAt(0)));
}

/**
 * The imports that stand in a table for the functions of the rest, each named by its index. The
 * first that is called links the rest, which puts the real functions in their places.
 */
export function placeholders(exports: () => WebAssembly.Exports) {
  const call = (index: number, args: unknown[]) => {
    const primary = exports();
    const tables = Object.values(primary)
      .filter((it) => it instanceof WebAssembly.Table)
      .filter((table) => index < table.length);
    const before = tables.map((table) => table.get(index));
    rest ??= fetchRestNow();
    new WebAssembly.Instance(rest, { primary });
    return tables.find((table, at) => table.get(index) !== before[at])?.get(index)(...args);
  };
  const get =
    (_: object, name: string) =>
    (...args: unknown[]) =>
      call(Number(name), args);
  return new Proxy({}, { get });
}
