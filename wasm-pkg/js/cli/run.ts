// `redexa run`, `resume` and `replay`.

import { attempt, fromJson } from "../boundary.js";
import { misuse } from "../error.js";
import { compile, type Program } from "../program.js";
import { newRunId } from "../run/engine.js";
import * as journals from "../run/resume.js";
import type { Schedule } from "../shapes.js";
import { fileStore } from "../stores/file.js";
import { attend, report, showsProgress } from "./attend.js";
import { command, numberOption } from "./command.js";
import { expectFile, PRICES_OPTION, readJson, readPrices, readText } from "./files.js";
import { endpointFlag, HOST_OPTIONS, hostOf, pairs } from "./host.js";
import { readSource } from "./programs.js";
import { Progress } from "./progress.js";
import { note } from "./terminal.js";

/** The budget of a mock's run that has no bound. */
const MOCK_CALLS = 100;
/** How the id of a recorded mock run starts, so that it is never taken for a real one. */
const MOCK_ID = "mock-";

/** `redexa run`. */
export const run = command({
  summary: "Run a program",
  operands: "FILE [INPUT]",
  details: `FILE is a program, a config or a folder of config files. INPUT is text if the program takes
a Str, and else JSON; without it, or for -, standard input is read. Agents need --mock, or an
endpoint: --model, --api or --base-url. Approvals are asked on a terminal, and else pause the run.`,
  options: {
    ...HOST_OPTIONS,
    journal: { value: "FILE", help: "Record the run in this new file, to resume or replay it" },
    grant: {
      value: "SPEC",
      many: true,
      help: "A spec that the run must keep, such as 'deny(Email)'",
    },
    prices: PRICES_OPTION,
    timeout: { value: "SECONDS", help: "The most that one call may take" },
    schedule: { value: "NAME", help: "concurrent (the default) or sequential" },
  },
  examples: [
    "redexa run desk.rdx 'I was charged twice' --mock",
    "redexa run desk.rdx --base-url http://localhost:11434/v1 --model llama3.2 < ticket.txt",
    "redexa run refund.rdx '{\"order\": 7}' --model gpt-4o-mini --tools tools.mjs --journal run.jsonl",
  ],
  async run([path = "", given], values) {
    const program = compile(await readSource(path));
    const { grant, journal, prices, schedule, timeout } = values;
    const options = {
      ...(await hostOf(values)),
      grant: grant?.join("\n& "),
      journal: journal === undefined ? undefined : fileStore(journal),
      prices: await readPrices(prices),
      schedule: schedule as Schedule | undefined,
      timeout: timeout === undefined ? undefined : numberOption("--timeout", timeout),
    };
    // The mock may never say what would end a loop that has no bound.
    if (values.mock && !values.budget && program.handle.mayBeEndless()) {
      options.budget = { calls: MOCK_CALLS };
    }
    const input = await inputFor(program, given, values.mock);
    return attend(values, journal, async (host) =>
      values.mock && journal !== undefined
        ? program.runStored(input, { ...options, ...host }, MOCK_ID + newRunId())
        : program.run(input, { ...options, ...host }),
    );
  },
});

/** `redexa resume`. */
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
  async run([path = ""], flags) {
    await expectFile(path);
    const text = await fileStore(path).read();
    const wasMock = isMockRun(text);
    const endpoint = endpointFlag(flags);
    if (wasMock && endpoint)
      throw misuse(`this run began under --mock, so it takes no --${endpoint}`);
    const values = { ...flags, mock: flags.mock || wasMock };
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
    const options = { ...(await hostOf(values)), answers, mockTools: wasMock };
    // With no real tool, nothing happens that a real run's journal or store should remember.
    if (values.mock && !wasMock && values.tools === undefined) {
      note("mock:", "yellow", `this is a dry run, so ${path} is left as it is`);
      const dry = { ...options, mockTools: true, store: undefined };
      return attend(values, undefined, (host) => journals.resume(text, { ...dry, ...host }));
    }
    return attend(values, path, (host) =>
      journals.resume(fileStore(path), { ...options, ...host }),
    );
  },
});

/** `redexa replay`. */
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
    const outcome = await journals.replay(journal, { program, onEvent });
    return report(outcome, { ...values, mock: isMockRun(journal) }, path);
  },
});

function isMockRun(journal: string): boolean {
  return /^\s*\{"redexa":\d+,"run":"([^"]*)/.exec(journal)?.[1]?.startsWith(MOCK_ID) ?? false;
}

/** The input, read as the program's type calls for. A mock run makes one up if there is none. */
async function inputFor({ handle }: Program, given: string | undefined, isMock = false) {
  const type = handle.inputType();
  if (type === undefined) {
    if (given === undefined) return undefined;
    throw misuse("the program takes no input");
  }
  const isPiped = given === "-" || (given === undefined && !process.stdin.isTTY);
  const text = isPiped ? await readInput() : given;
  if (text || given !== undefined) return fromJson(attempt(() => handle.readInput(text ?? "")));
  if (!isMock) throw misuse(`INPUT is missing; the program takes ${type}`);
  const sample = handle.sampleInput();
  note("mock:", "yellow", `no input was given, so it is ${sample}`);
  return fromJson(sample);
}

/** Standard input, with the same line ends on any system, and none at its end. */
async function readInput(): Promise<string> {
  const lines = (await readText("-")).split(/\r\n?|\n/);
  return lines.slice(0, lines.findLastIndex((line) => line !== "") + 1).join("\n");
}

async function readJournal(path: string): Promise<string> {
  if (path === "-") return readText(path);
  await expectFile(path);
  return fileStore(path).read();
}
