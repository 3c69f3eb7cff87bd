// The untyped λ-calculus.
import { attempt } from "./boundary.js";
import { misuse } from "./error.js";
import type { Derived, LambdaOptions, Reduction } from "./shapes.js";
import { type Source, sourcesJson } from "./source.js";
import {
  lambdaAlphaEqual,
  lambdaDerive,
  lambdaNormalize,
  lambdaReduce,
  programAsLambda,
} from "./wasm.js";

export type {
  Derived,
  Format,
  RedexPart,
  Reduction,
  ReductionRule,
  ReductionStatus,
  Strategy,
  TraceLine,
} from "./shapes.js";

/** The options of `reduce`. By default it has 1,000,000 steps, or 1,000 with `trace`. */
export type ReduceOptions = Omit<LambdaOptions, "fold" | "format">;

/** Reduces a term step by step, and counts the steps. */
export function reduce(text: string, options?: ReduceOptions): Reduction {
  return JSON.parse(call(lambdaReduce, text, options));
}

/**
 * The β-normal form of a term, by the fast path. With `fold`, it is shown with names and numerals.
 * Throws a `RedexaError` of kind `limit` if it reaches none.
 */
export function normalize(
  text: string,
  options?: Pick<LambdaOptions, "prelude" | "fuel" | "maxSize" | "fold">,
): string {
  return call(lambdaNormalize, text, options);
}

/** Whether two terms are the same but for bound names. Definitions and numerals are written out. */
export function alphaEqual(
  a: string,
  b: string,
  options?: Pick<LambdaOptions, "prelude">,
): boolean {
  return call((text, settings) => lambdaAlphaEqual(text, needText(b), settings), a, options);
}

/** Writes a whole derivation as text, LaTeX or SVG. By default it has 1,000 steps. */
export function derive(text: string, options?: Omit<LambdaOptions, "fold" | "trace">): Derived {
  return JSON.parse(call(lambdaDerive, text, options));
}

/** An agent program as a λ-term: the text of a `.lam` file, with a key to its constants. */
export function toLambda(source: Source): string {
  return attempt(() => programAsLambda(sourcesJson(source)));
}

function needText(text: unknown): string {
  if (typeof text === "string") return text;
  throw misuse(`a λ-term must be a string, not ${typeof text}`);
}

function call<T>(
  binding: (text: string, settings?: string) => T,
  text: string,
  options?: object,
): T {
  const limit = (_: string, value: unknown) =>
    value === Infinity ? Number.MAX_SAFE_INTEGER : value;
  return attempt(() => binding(needText(text), options && JSON.stringify(options, limit)));
}
