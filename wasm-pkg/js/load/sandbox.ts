// Temporal's workflow sandbox has no files, no `atob` and no `crypto`, and forbids finalisers.
import { inflateSync, strToU8 } from "fflate";

Object.assign(globalThis, {
  // The bindings go without one when it is undefined. Each workflow has a module of its own, which goes with it.
  FinalizationRegistry: undefined,
  // A run's id must be the same when the workflow is replayed, as the sandbox's `Math.random` is.
  crypto: globalThis.crypto ?? {
    getRandomValues: (words: Uint32Array) => words.map(() => Math.random() * 2 ** 32),
  },
});

export default inflateSync(strToU8(WASM_DEFLATED, true));
