// `redexa run`, `resume` and `replay`.

import { attempt, fromJson, toJson } from "../boundary.js";
import { check } from "../check.js";
import { compile, type Program } from "../program.js";
import * as journals from "../run/resume.js";
import type { Cost, Host, Outcome, Waiting } from "../run/types.js";
import { fileStore } from "../stores/file.js";
import { command, EXIT, misuse, numberOption } from "./command.js";
import { expectFile, readJson, readPrices, readText } from "./files.js";
import { HOST_OPTIONS, hostOf, pairs } from "./host.js";
import { readSource } from "./programs.js";
import { Progress } from "./progress.js";
import { count, dollars, note, printJson, printResult } from "./terminal.js";

export const run = command({
  summary: "Run a program",
  operands: "FILE [INPUT]",
  details: `FILE is a program, a config or a folder of config files. INPUT is text if the program takes
a Str, and else JSON; without it, or for -, standard input is read. Agents need --mock, or an
endpoint: --model, --api or --base-url. Approvals are asked on a terminal, and else pause the run.`,
  options: {
    ...HOST_OPTIONS,
    journal: { value: "FILE", help: "Record the run in this new file, to resume or replay it" },
    grant: { value: "SPEC", help: "A spec that the run must keep, such as 'deny(Email)'" },
    prices: {
      value: "FILE",
      help: "JSON that maps models to { input, output } dollars per million",
    },
    timeout: { value: "SECONDS", help: "The most that one call may take" },
    schedule: { value: "NAME", help: "concurrent (the default) or sequential" },
  },
  examples: [
    "redexa run desk.rdx 'I was charged twice' --mock",
    "redexa run desk.rdx --base-url http://localhost:11434/v1 --model llama3.2 < ticket.txt",
    "redexa run refund.rdx '{\"order\": 7}' --model gpt-4o-mini --tools tools.mjs --journal run.jsonl",
  ],
  async run([path = "", given], values) {
    const source = await readSource(path);
    const program = compile(source);
    const { grant, journal, prices, schedule, timeout } = values;
    const options = {
      ...(await hostOf(values)),
      grant,
      journal: journal === undefined ? undefined : fileStore(journal),
      prices: await readPrices(prices),
      schedule: schedule as "concurrent" | "sequential" | undefined,
      timeout: timeout === undefined ? undefined : numberOption("--timeout", timeout),
    };
    // The mock may never say what would end a loop that has no bound.
    if (values.mock && !values.budget && check(source).cost?.calls === null) {
      options.budget = { calls: 100 };
    }
    const input = await inputFor(program, given, values.mock);
    return attend(values, journal, (host) => program.run(input, { ...options, ...host }));
  },
});

export const resume = command({
  summary: "Go on with a paused or interrupted run",
  operands: "JOURNAL",
  details: "The journal holds the program, its input and its grant. The run is appended to it.",
  options: {
    approve: { value: "ID", many: true, help: "Grant an approval" },
    reject: { value: "ID", many: true, help: "Refuse an approval" },
    result: { value: "ID=JSON", many: true, help: "A call in doubt took effect, with this result" },
    error: {
      value: "ID=TEXT",
      many: true,
      help: "A call in doubt did not take effect, for this reason",
    },
    ...HOST_OPTIONS,
  },
  examples: [
    "redexa resume run.jsonl --approve 1 --model gpt-4o-mini --tools tools.mjs",
    "redexa resume run.jsonl --budget calls=50 --mock",
  ],
  async run([path = ""], values) {
    await expectFile(path);
    const given: (readonly [string, journals.Answer])[] = [
      ...(values.approve ?? []).map((id) => [id, true] as const),
      ...(values.reject ?? []).map((id) => [id, false] as const),
      ...pairs("--result", values.result).map(
        ([id, json]) => [id, { result: readJson("--result", json) }] as const,
      ),
      ...pairs("--error", values.error).map(([id, error]) => [id, { error }] as const),
    ];
    const answers = Object.fromEntries(given);
    if (Object.keys(answers).length < given.length) throw misuse("a request is answered twice");
    const options = { ...(await hostOf(values)), answers };
    return attend(values, path, (host) =>
      journals.resume(fileStore(path), { ...options, ...host }),
    );
  },
});

export const replay = command({
  summary: "Run a journal again, with no model and no tool",
  operands: "JOURNAL",
  details: "With --program, the first place where that program acts differently is reported.",
  options: {
    program: { value: "FILE", help: "An edit of the recorded program" },
    progress: HOST_OPTIONS.progress,
  },
  examples: ["redexa replay run.jsonl", "redexa replay run.jsonl --program desk.rdx"],
  async run([path = ""], values) {
    const journal = await readJournal(path);
    const program =
      values.program === undefined ? undefined : compile(await readSource(values.program));
    const onEvent = showsProgress(values) ? new Progress().onEvent : undefined;
    return report(await journals.replay(journal, { program, onEvent }), values, path);
  },
});

interface Display {
  json?: boolean;
  progress?: boolean;
  mock?: boolean;
}

function showsProgress({ json, progress }: Display): boolean {
  return progress ?? (process.stderr.isTTY && !json);
}

/** Runs with a terminal's progress and prompts. The first interrupt pauses; a second kills. */
async function attend(
  display: Display,
  journal: string | undefined,
  start: (host: Host) => Promise<Outcome>,
): Promise<number> {
  const [progress, controller] = [new Progress(), new AbortController()];
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => controller.abort());
  const outcome = await start({
    signal: controller.signal,
    onEvent: showsProgress(display) ? progress.onEvent : undefined,
    approve: process.stdin.isTTY && process.stderr.isTTY ? progress.approve : undefined,
  })
    .catch(inFlags)
    .finally(() => progress.endLine());
  return report(outcome, display, journal);
}

/** The flag that supplies what a run was refused for lacking. */
const FLAGS: Record<string, string> = {
  missing_model: "pass --mock, or an endpoint: --model NAME, --base-url URL or --api anthropic",
  missing_tool: "export it from a module and pass --tools FILE, or pass --mock",
  missing_secret: "pass --secret NAME=VARIABLE",
};

function inFlags(error: Error & { code?: string }): never {
  const remedy = FLAGS[error.code ?? ""];
  throw remedy ? misuse(`${error.message.replace(/; pass .*/, "")}; ${remedy}`) : error;
}

function report(outcome: Outcome, display: Display, journal: string | undefined): number {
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

/** The input, read as the program's type calls for. A mock run makes one up if there is none. */
async function inputFor({ handle }: Program, given: string | undefined, isMock = false) {
  const type = handle.inputType();
  if (type === undefined) {
    if (given === undefined) return undefined;
    throw misuse("the program takes no input");
  }
  const isPiped = given === "-" || (given === undefined && !process.stdin.isTTY);
  const text = isPiped ? (await readText("-")).replace(/\r?\n$/, "") : given;
  if (text || given !== undefined) return fromJson(attempt(() => handle.readInput(text ?? "")));
  if (!isMock) throw misuse(`INPUT is missing; the program takes ${type}`);
  const sample = handle.sampleInput();
  note("mock:", "yellow", `no input was given, so it is ${sample}`);
  return fromJson(sample);
}

async function readJournal(path: string): Promise<string> {
  if (path === "-") return readText(path);
  await expectFile(path);
  return fileStore(path).read();
}
