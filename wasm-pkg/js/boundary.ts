// How values and refusals cross between JavaScript and the bindings.
import { CompileError, RedexaError } from "./error.js";

/** An escaped backslash, or the escape that `JSON.stringify` gives half of a surrogate pair. */
const LONE_SURROGATE = /\\\\|\\ud[89a-f][0-9a-f]{2}/g;

/** JSON for a binding. Rust's strings can't hold a lone surrogate, so one becomes U+FFFD. */
export function toJson(
  value: unknown,
  replacer?: (key: string, value: unknown) => unknown,
): string {
  const json = JSON.stringify(value, replacer) ?? "null";
  if (!json.includes("\\ud")) return json;
  return json.replace(LONE_SURROGATE, (found) => (found === "\\\\" ? found : "\ufffd"));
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
