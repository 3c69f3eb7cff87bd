// How values and refusals cross between JavaScript and the bindings.
import { CompileError, messageOf, misuse, RedexaError } from "./error.js";

/** An escaped backslash, or the escape that `JSON.stringify` gives half of a surrogate pair. */
const LONE_SURROGATE = /\\\\|\\ud[89a-f][0-9a-f]{2}/g;

/** A number that may be beyond 2^53, or text that looks like one. */
const LONG_NUMBER = /(?:^|[:,[])\s*-?\d{16}/;
/** Quicker to rule out, since a search for it can skip ahead. */
const LONG_DIGITS = /\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** What `JSON.stringify` writes for NaN, for a `Map` or a `Set`, and for a number past 2^53. */
const MAY_BE_ALTERED = /null|\{\}|\d{16}/;

/** Stands before a number's digits while they pass through `JSON` as a string. No value has it. */
const DIGITS = "\udfff";

/**
 * JSON that means what the value does, or else an error. Rust's strings can't hold half of a
 * surrogate pair, so one becomes U+FFFD.
 */
export function toJson(value: unknown, space?: number): string {
  const json =
    plainJson(value, space) ??
    JSON.stringify(value, exactly, space).replace(/"\\udfff(-?\d[\d.e+]*)"/g, "$1");
  if (!json.includes("\\ud")) return json;
  return json.replace(LONE_SURROGATE, (found) => (found === "\\\\" ? found : "\ufffd"));
}

/** JSON by the fast way, which has no replacer, if that can be trusted with this value. */
function plainJson(value: unknown, space: number | undefined): string | undefined {
  try {
    const json = JSON.stringify(value, undefined, space);
    if (json === undefined) return "null";
    return typeof value !== "string" && MAY_BE_ALTERED.test(json) ? undefined : json;
  } catch {
    return undefined;
  }
}

function exactly(_: string, part: unknown): unknown {
  if (typeof part === "bigint") {
    if (part >= -(2n ** 63n) && part < 2n ** 64n) return DIGITS + part;
    throw new RangeError(`${part} is too large for a 64-bit \`Int\``);
  }
  if (typeof part === "number") {
    if (!Number.isFinite(part)) throw new RangeError(`it holds ${part}`);
    // It may have been rounded already, so it goes as a `Float`, which no `Int` takes.
    return Math.abs(part) > Number.MAX_SAFE_INTEGER ? DIGITS + part.toExponential() : part;
  }
  if (part instanceof Promise) throw new TypeError("it holds a promise, which needs an `await`");
  if (part instanceof Map) {
    const hasObjectKey = [...part.keys()].some((key) => key instanceof Object);
    if (hasObjectKey) throw new TypeError("it holds a `Map` whose keys are objects");
    return Object.fromEntries(part);
  }
  if (part instanceof Set) return [...part];
  // A string that looks marked is mended first, so that it stays a string.
  return typeof part === "string" && part[0] === DIGITS ? `\ufffd${part.slice(1)}` : part;
}

/** An argument's JSON. One that has none is refused by its name. */
export function argumentJson(name: string, value: unknown): string {
  try {
    return toJson(value);
  } catch (error) {
    throw misuse(`the ${name} is not JSON: ${messageOf(error)}`);
  }
}

/** Reads a binding's JSON. An `Int` that a number can't hold exactly becomes a `bigint`. */
export function fromJson<T>(json: string): T {
  if (!LONG_DIGITS.test(json) || !LONG_NUMBER.test(json)) return JSON.parse(json);
  const isLong = (token: string) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  const marked = json.replace(STRING_OR_NUMBER, (token) =>
    isLong(token) ? `"${DIGITS}${token}"` : token,
  );
  return JSON.parse(marked, (_, part) =>
    typeof part === "string" && part[0] === DIGITS ? BigInt(part.slice(1)) : part,
  );
}

/** Whether data holds a `bigint`, which other libraries can't write as JSON. */
export function hasBigInt(data: unknown): boolean {
  return typeof data === "object"
    ? Object.values(data ?? {}).some(hasBigInt)
    : typeof data === "bigint";
}

/** Calls a binding, which refuses by throwing `{ kind, message, … }` as JSON text. */
export function attempt<T>(call: () => T): T {
  try {
    return call();
  } catch (thrown) {
    if (typeof thrown !== "string") throw thrown;
    const { kind, message, ...details } = JSON.parse(thrown);
    if (kind === "compile") throw new CompileError(message, details.diagnostics ?? []);
    throw Object.assign(new RedexaError(kind, message), details);
  }
}
