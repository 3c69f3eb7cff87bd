// What the bundler supplies to the loaders beside this file.

/** The wasm module's path, from the bundle. */
declare const WASM_FILE: string;
/** The wasm module, compressed with Zstandard, as text. */
declare const WASM_PACKED: string;

declare module "redexa.wasm" {
  const module: WebAssembly.Module;
  export default module;
}
