import type { Diagnostic } from "./shapes.js";

/**
 * Why a call was refused. A run that starts and then fails is not thrown: it is an outcome.
 *
 * - `compile`: the program has errors.
 * - `usage`: an argument or option is wrong, so nothing ran.
 * - `journal`: the journal is damaged, or from a newer release.
 * - `conflict`: another run holds the store, or has already used it.
 * - `store`: the store could not be read or written.
 * - `limit`: a λ-term reached no normal form.
 */
export type RefusalKind = "compile" | "usage" | "journal" | "conflict" | "store" | "limit";

/** What Redexa's functions throw. */
export class RedexaError extends Error {
  override name = "RedexaError";
  /** The exact cause where it has a name, such as `missing_tool` or `invalid_input`. */
  declare readonly code?: string;

  constructor(
    /** Why the call was refused. */
    readonly kind: RefusalKind,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** A program with errors. The message shows each one in its place in the source. */
export class CompileError extends RedexaError {
  override name = "CompileError";

  constructor(
    message: string,
    /** The findings, as data. */
    readonly diagnostics: Diagnostic[],
  ) {
    super("compile", message);
  }
}

/** The error for an argument or an option that is wrong. */
export function misuse(message: string): RedexaError {
  return new RedexaError("usage", message);
}

/** The message of anything that was thrown. */
export function messageOf(thrown: unknown): string {
  const message = (thrown as { message?: unknown } | null)?.message;
  if (typeof message === "string") return message;
  return typeof thrown === "object" ? "an object that is not an error was thrown" : String(thrown);
}
