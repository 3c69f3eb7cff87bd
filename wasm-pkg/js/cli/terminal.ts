// Writing to a terminal. Programs, models and tools supply much of the text, so none of it is
// allowed to act as a control sequence.
import type { WriteStream } from "node:tty";
import { styleText } from "node:util";
import { toJson } from "../boundary.js";
import type { RedexaError } from "../error.js";

type Style = "bold" | "dim" | "red" | "yellow" | "green" | "cyan";

/** Control characters but tab and newline, and the marks that break or reorder text. */
const UNSAFE = /(?![\t\n])[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

/** Text with its control characters spelled out, as JSON would spell them. */
export function safe(text: string): string {
  const spell = (mark: string) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replaceAll("\r\n", "\n").replace(UNSAFE, spell);
}

/** Whether a stream is a terminal that wants colour. */
export function hasColour(stream: WriteStream): boolean {
  return stream.isTTY && stream.hasColors();
}

/** Safe text, in a style where the stream takes one. */
export function paint(style: Style, text: string, stream: WriteStream = process.stdout): string {
  return hasColour(stream) ? styleText(style, safe(text), { validateStream: false }) : safe(text);
}

/** Prints a command's product. A pipe or a file gets it unaltered. */
export function printResult(text: string) {
  const ended = text.endsWith("\n") ? text : `${text}\n`;
  process.stdout.write(process.stdout.isTTY ? safe(ended) : ended);
}

/** Prints a value as JSON. The escapes of `safe` are JSON's own, so the value is unchanged. */
export function printJson(value: unknown) {
  process.stdout.write(`${safe(toJson(value, 2))}\n`);
}

/** Prints a line about the work, away from its product. */
export function note(label: string, style: Style, text: string) {
  console.error(`${paint(style, label, process.stderr)} ${safe(text)}`);
}

/** Prints a refusal. */
export function printError({ kind, message }: RedexaError) {
  if (kind === "compile") console.error(safe(message));
  else note("error:", "red", message);
}

/** A number of things, such as `1 call` or `1,200 tokens`. */
export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en-US")} ${noun}${number === 1 ? "" : "s"}`;
}

/** An amount of money, with the digits that a fraction of a cent needs. */
export function dollars(usd: number): string {
  const digits =
    usd < 1
      ? { maximumSignificantDigits: 3 }
      : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return `$${usd.toLocaleString("en-US", digits)}`;
}
