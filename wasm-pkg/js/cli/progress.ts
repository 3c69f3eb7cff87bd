// A run on a terminal: its actions as they happen, and its questions.
import { createInterface } from "node:readline/promises";
import { toJson } from "../boundary.js";
import type { Host, RunEvent } from "../run/types.js";
import type { RunError } from "../shapes.js";
import { note, paint, safe } from "./terminal.js";

/** The most characters of a value in a line of progress. */
const WIDTH = 100;

/** Shows events on standard error. */
export class Progress {
  /** The call whose reply is being written, on a line that has not ended. */
  #streaming: string | undefined;
  readonly #streamed = new Set<string>();
  /** The events that arrive while a question is on the screen. */
  #held: RunEvent[] | undefined;
  #questions: Promise<unknown> = Promise.resolve();

  readonly onEvent = (event: RunEvent) => {
    if (this.#held) return void this.#held.push(event);
    if (event.type === "delta") return this.#stream(event.id, event.action, event.text ?? "");
    const { type, action, id, value } = event;
    if (type === "commit" || (type === "result" && this.#streamed.delete(id))) return;
    this.endLine();
    if (type === "request") note("→", "cyan", `${action} ${brief(value)}`);
    else if (type === "result") note("←", "green", `${action} ${brief(value)}`);
    else if (type === "handled" || type === "cancelled") note(type, "dim", action);
    else note(type, "red", `${action}: ${(value as RunError | undefined)?.message ?? ""}`);
  };

  /** Asks for each approval in turn. The end of input leaves it unanswered, so the run pauses. */
  readonly approve: Host["approve"] = ({ id, action, value }, { signal }) => {
    const answer = this.#questions.then(async () => {
      if (signal.aborted || process.stdin.readableEnded) return undefined;
      this.endLine();
      this.#held = [];
      // The whole value is shown, since the approval is of exactly that.
      note("approval", "yellow", `${id} for ${action}:\n${toJson(value, 2)}`);
      const decision = await decide(signal);
      const held = this.#held;
      this.#held = undefined;
      held.forEach(this.onEvent);
      return decision;
    });
    this.#questions = answer;
    return answer;
  };

  /** Ends a streamed reply's line. */
  endLine() {
    if (this.#streaming !== undefined) process.stderr.write("\n");
    this.#streaming = undefined;
  }

  #stream(id: string, action: string, text: string) {
    if (text === "") return;
    if (this.#streaming !== id) {
      this.endLine();
      process.stderr.write(`${paint("green", "←", process.stderr)} ${safe(action)} `);
      this.#streaming = id;
      this.#streamed.add(id);
    }
    process.stderr.write(paint("dim", text, process.stderr));
  }
}

async function decide(signal: AbortSignal): Promise<boolean | undefined> {
  // Without `terminal`, the terminal edits the line itself and Ctrl-C stays a signal.
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  const ask = () => process.stderr.write("Approve? [y]es, [n]o, [l]ater: ");
  try {
    ask();
    for await (const line of lines) {
      const word = line.trim().toLowerCase();
      if (["y", "yes", "n", "no"].includes(word)) return word.startsWith("y");
      if (["l", "later"].includes(word)) return undefined;
      ask();
    }
    process.stderr.write("\n");
    return undefined;
  } finally {
    lines.close();
  }
}

/** A value as JSON, cut short to fit a line. */
function brief(value: unknown): string {
  const json = toJson(value);
  return json.length > WIDTH ? `${json.slice(0, WIDTH)}…` : json;
}
