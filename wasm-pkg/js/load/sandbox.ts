// Temporal's workflow sandbox has no files, no `atob` and no `crypto`.
import { unpack } from "./unpack.js";

// A run's id must be the same when the workflow is replayed, as the sandbox's `Math.random` is.
globalThis.crypto ??= {
  getRandomValues: (words: Uint32Array) => words.map(() => Math.random() * 2 ** 32),
} as Crypto;

export default unpack(WASM_PACKED);
