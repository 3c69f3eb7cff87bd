// `redexa/slim`: all that compiling and running `.rdx` needs.
import * as wasm from "./wasm.js";

/** This release of Redexa. */
export const version: string = wasm.version();
