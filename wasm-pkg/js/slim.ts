// `redexa/slim`: all that compiling and running `.rdx` needs.
import * as wasm from "./wasm.js";

/** This release of Redexa. */
export const version: string = wasm.version();

export { CompileError, RedexaError, type RefusalKind } from "./error.js";
export * from "./model.js";
export { compile, Program } from "./program.js";
export * from "./run/resume.js";
export type { StepOptions, Stepper } from "./run/stepper.js";
export type { RunStream } from "./run/stream.js";
export type * from "./run/types.js";
export type {
  ActionEvent,
  BoundHit,
  Branch,
  Budget,
  Cost,
  CostBound,
  CostShare,
  Derivation,
  Diagnostic,
  Effects,
  Frame,
  MachineState,
  Place,
  Policy,
  Price,
  Repeat,
  RunError,
  Span,
  Step,
  Waiting,
} from "./shapes.js";
export type { Source } from "./source.js";
export { fileStore } from "./stores/file.js";
export { indexedDBStore } from "./stores/indexeddb.js";
export { memoryStore } from "./stores/memory.js";
export type { Store, StoreWriter } from "./stores/store.js";
