// The wasm bindings, ready to call. Import them from here, never from "#bindings".
import { initSync } from "#bindings";
import module from "#module";

/** The module's memory. */
export const memory: WebAssembly.Memory = initSync({ module }).memory;

export * from "#bindings";
