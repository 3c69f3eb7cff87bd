// Loads the package in a way that lets its memory be measured. It needs `node --expose-gc`.
const { Instance } = WebAssembly;
let memory;
WebAssembly.Instance = class extends Instance {
  constructor(...parts) {
    super(...parts);
    memory ??= this.exports.memory;
  }
};

export const redexa = await import("redexa");

/** The size of wasm memory, which never shrinks, and the bytes that are live in JavaScript. */
export function used() {
  globalThis.gc();
  return { wasm: memory.buffer.byteLength, heap: process.memoryUsage().heapUsed };
}
