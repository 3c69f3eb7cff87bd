// `redexa/slim`: all that compiling and running `.rdx` needs.
import * as wasm from "./wasm.js";

/** This release of Redexa. */
export const version: string = wasm.version();

export { anthropic, type EndpointModel, type EndpointOptions, openai } from "./endpoints.js";
export { CompileError, RedexaError, type RefusalKind } from "./error.js";
export * from "./model.js";
export type { Diagnostic, Source } from "./source.js";
export { fileStore } from "./stores/file.js";
export { indexedDBStore } from "./stores/indexeddb.js";
export { memoryStore } from "./stores/memory.js";
export type { Store, StoreWriter } from "./stores/store.js";
