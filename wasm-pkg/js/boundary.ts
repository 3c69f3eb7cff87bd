// How values and refusals cross between JavaScript and the bindings.
import { CompileError, RedexaError } from "./error.js";

/** An escaped backslash, or the escape that `JSON.stringify` gives half of a surrogate pair. */
const LONE_SURROGATE = /\\\\|\\ud[89a-f][0-9a-f]{2}/g;

/** A number that may be beyond 2^53, or text that looks like one. */
const LONG_NUMBER = /(?:^|[:,[])\s*-?\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Stands before a `bigint`'s digits while they pass through `JSON` as a string. No value has it. */
const DIGITS = "\udfff";

/**
 * JSON for a binding. A `bigint` is a number. Rust's strings can't hold half of a surrogate pair,
 * so one becomes U+FFFD.
 */
export function toJson(value: unknown, space?: number): string {
  let json: string;
  try {
    json = JSON.stringify(value, undefined, space) ?? "null";
  } catch {
    const mark = (_: string, part: unknown) => (typeof part === "bigint" ? DIGITS + part : part);
    json = JSON.stringify(value, mark, space).replace(/"\\udfff(-?\d+)"/g, "$1");
  }
  if (!json.includes("\\ud")) return json;
  return json.replace(LONE_SURROGATE, (found) => (found === "\\\\" ? found : "\ufffd"));
}

/** Reads a binding's JSON. An `Int` that a number can't hold exactly becomes a `bigint`. */
export function fromJson<T>(json: string): T {
  if (!LONG_NUMBER.test(json)) return JSON.parse(json);
  const isLong = (token: string) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  const marked = json.replace(STRING_OR_NUMBER, (token) =>
    isLong(token) ? `"${DIGITS}${token}"` : token,
  );
  return JSON.parse(marked, (_, part) =>
    typeof part === "string" && part[0] === DIGITS ? BigInt(part.slice(1)) : part,
  );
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
