// The suites that time each tool through each interface that offers it. A cell holds the time for
// an input and for one of ten times the size, so that any work that outgrows its job shows.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root, run, targetDir } from "../scripts/lib/shell.mjs";
import { configs } from "./inputs/configs.mjs";
import { inputs } from "./inputs/index.mjs";
import { inProcess, inWorker } from "./sample.mjs";

/** A crew has at most 500 tasks, so configs are smaller than the other inputs. */
const sizeOf = (input) => (input in configs ? 50 : 200);
/** The rows of each suite that a quick run keeps. */
const QUICK_ROWS = 2;

const filesOf = (source) => source.files ?? { "main.rdx": source };

function inFolder(files, use) {
  const folder = mkdtempSync(join(tmpdir(), "redexa-bench-"));
  try {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    return use(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function throughCrate(job, input, n, settings) {
  run("cargo", ["build", "-q", "--release", "-p", "redexa-core", "--example", "tools"]);
  const { source, value } = inputs[job][input](n);
  const files = Object.entries(filesOf(source)).map(([name, text]) => ({ name, text }));
  return inFolder({ "input.json": JSON.stringify({ sources: { files }, value }) }, (folder) =>
    inProcess(
      join(targetDir, "release/examples/tools"),
      [job, join(folder, "input.json")],
      settings,
    ),
  );
}

function throughPackage(job, input, n, settings) {
  const work = { mode: "job", workload: "tool", size: { job, input, n } };
  return inWorker({ file: "./redexa/tools.mjs" }, work, settings);
}

/** The command for each job that the package offers, and what it reads from standard input. */
const COMMANDS = {
  check: (_, isSound) => ({ args: ["check", "."], status: isSound ? 0 : 1 }),
  format: (source) => ({ args: ["fmt", "-"], input: source }),
  diagram: () => ({ args: ["show", "main.rdx", "--as", "mermaid"] }),
  validate: (_, value) => ({
    args: ["run", "main.rdx", "-", "--mock"],
    input: JSON.stringify(value),
  }),
  normalize: (source) => ({ args: ["reduce", "-", "--fast"], input: source }),
  reduce: (source, { strategy }) => ({
    args: ["reduce", "-", "--strategy", strategy],
    input: source,
  }),
};

function throughCommand(job, name, n) {
  const { source, value } = inputs[job][name](n);
  const { args, input, status: expected = 0 } = COMMANDS[job](source, value);
  return inFolder(filesOf(source), (cwd) => {
    const command = [join(root, "wasm-pkg/dist/node/cli.js"), ...args];
    const start = performance.now();
    const stdio = ["pipe", "ignore", "ignore"];
    const { status } = spawnSync(process.execPath, command, { cwd, input, stdio });
    return status === expected
      ? { figure: performance.now() - start }
      : { error: `exit ${status}` };
  });
}

function atBothSizes(name, time) {
  const sample = (_, { job, input }, settings) => {
    const [small, large] = [1, 10].map((scale) =>
      time(job, input, scale * sizeOf(input), settings),
    );
    if (small.error || large.error) return small.error ? small : large;
    const growth = (large.figure / small.figure).toFixed(1);
    return { ...small, note: `${Number(large.figure.toPrecision(3))} at 10× (grows ${growth}×)` };
  };
  return { name, sample };
}

const crate = atBothSizes("crate", throughCrate);
const others = [
  atBothSizes("npm", throughPackage),
  atBothSizes("command, with start-up", throughCommand),
];

function suite([job, named]) {
  const row = (input, index) => {
    return { label: `${sizeOf(input)} ${input}`, job, input, slow: index >= QUICK_ROWS };
  };
  const contestants = job in COMMANDS ? [crate, ...others] : [crate];
  return [
    `tool-${job}`,
    { unit: "ms", once: true, contestants, cases: Object.keys(named).map(row) },
  ];
}

export const toolSuites = Object.fromEntries(Object.entries(inputs).map(suite));
