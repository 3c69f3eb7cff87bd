// Seeing a run through on a terminal, and saying how it stopped.
import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { toJson } from "../boundary.js";
import type { Host, Outcome } from "../run/types.js";
import type { Cost, Waiting } from "../shapes.js";
import { EXIT } from "./command.js";
import { Progress } from "./progress.js";
import { count, dollars, note, printJson, printResult } from "./terminal.js";

/** The options that say how a run is shown. */
interface Display {
  json?: boolean;
  progress?: boolean;
  mock?: boolean;
}

/** Whether each action is to be shown. */
export function showsProgress({ json, progress }: Display): boolean {
  return progress ?? (process.stderr.isTTY && !json);
}

/** Runs with a terminal's progress and prompts. The first interrupt pauses; a second kills. */
export async function attend(
  display: Display,
  journal: string | undefined,
  start: (host: Host) => Promise<Outcome>,
): Promise<number> {
  const [progress, controller] = [new Progress(), new AbortController()];
  // Node is about to exit when a tool's promise can never settle.
  for (const name of ["SIGINT", "SIGTERM", "beforeExit"])
    process.once(name, () => controller.abort());
  const outcome = await start({
    signal: controller.signal,
    onEvent: showsProgress(display) ? progress.onEvent : undefined,
    approve: process.stdin.isTTY && process.stderr.isTTY ? progress.approve : undefined,
  })
    .catch(inFlags)
    .finally(() => progress.endLine());
  // With --json the journal is printed, and a mock's run is nothing to lose.
  const wouldBeLost = outcome.status === "paused" && !display.json && !display.mock;
  return report(outcome, display, journal ?? (wouldBeLost ? await rescue(outcome) : undefined));
}

/** Saves the journal of a run that has no file, in a folder that only its owner can read. */
async function rescue({ journal }: Outcome): Promise<string | undefined> {
  try {
    const path = join(await mkdtemp(join(tmpdir(), "redexa-")), "run.jsonl");
    await writeFile(path, journal, { mode: 0o600, flush: true });
    return path;
  } catch {
    // The report says that no journal was kept.
    return undefined;
  }
}

/** The flag that supplies what a run was refused for lacking. */
const FLAGS: Record<string, string> = {
  missing_model: "pass --mock, or an endpoint: --model NAME, --base-url URL or --api anthropic",
  missing_tool: "export it from a module and pass --tools FILE, or pass --mock",
  missing_secret: "pass --secret NAME=VARIABLE",
};

function inFlags(error: Error & { code?: string }): never {
  const remedy = FLAGS[error.code ?? ""];
  if (remedy) error.message = `${error.message.replace(/; pass .*/, "")}; ${remedy}`;
  throw error;
}

/** Prints an outcome, and gives its exit code. `journal` is the file that the run is in. */
export function report(outcome: Outcome, display: Display, journal: string | undefined): number {
  if (display.json) printJson(outcome);
  else describe(outcome, display, journal);
  return { done: EXIT.fine, failed: EXIT.findings, paused: EXIT.paused }[outcome.status];
}

function describe(outcome: Outcome, display: Display, journal: string | undefined) {
  const { status, value, error, waiting, bounds, unmet, cost } = outcome;
  if (status === "done") printResult(typeof value === "string" ? value : toJson(value, 2));
  if (error) note("failed:", "red", `${error.kind}: ${error.message}`);
  for (const clause of unmet) note("unmet:", "yellow", clause);
  for (const { name, bound } of bounds)
    note("note:", "yellow", `${name} ended at its bound, ${bound}`);
  for (const request of waiting) note("paused:", "yellow", describeWait(request));
  if (status === "paused") {
    const flags = waiting.map(answerFlag).filter(Boolean);
    const next = [`redexa resume ${journal}`, ...new Set(flags)].join(" ");
    const none = "no journal was kept; pass --journal FILE for a run that can be resumed";
    note("hint:", "cyan", journal === undefined ? none : `${next}, with the same model and tools`);
  }
  if (display.mock) note("mock:", "yellow", "no model was called");
  else if (showsProgress(display)) note("cost:", "dim", describeCost(cost));
}

function describeWait({ id, reason, action, value, cause }: Waiting): string {
  const why = cause ? ` (${cause})` : "";
  return {
    approval: `${id} waits for approval: ${action} ${toJson(value)}`,
    budget: `${id}, a call of ${action}, does not fit the budget`,
    cancelled: `${id}, a call of ${action}, was cancelled`,
    in_doubt: `${id} may or may not have taken effect: ${action} ${toJson(value)}${why}`,
  }[reason];
}

function answerFlag({ id, reason }: Waiting): string {
  return {
    approval: `(--approve ${id} | --reject ${id})`,
    budget: "--budget LIMIT=N",
    cancelled: "",
    in_doubt: `(--result ${id}=JSON | --error ${id}=TEXT)`,
  }[reason];
}

function describeCost({ calls, tokens, usd, estimated }: Cost): string {
  const used = `${count(calls, "call")}, ${estimated ? "about " : ""}${count(tokens, "token")}`;
  return usd === null ? used : `${used}, ${dollars(usd)}`;
}
