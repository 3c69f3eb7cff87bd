// npm run bench -- [SUITE…] [--quick] [--only NAME,…] [--case TEXT] [--rounds N] [--timeout SECONDS]
//                  [--data DIR] [--json FILE] [--no-build]
//
// Prints Markdown tables. Each sample is a fresh process, contestants take turns to go first, and a
// cell is the median of its rounds, with its ratio to the first column.
import { writeFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { buildPackage } from "../scripts/lib/package.mjs";
import { stop } from "../scripts/lib/shell.mjs";
import { needNodeModules, needRust } from "../scripts/lib/tools.mjs";

const text = { type: "string" };
const flag = { type: "boolean" };
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    quick: flag,
    "no-build": flag,
    only: text,
    case: text,
    rounds: text,
    timeout: text,
    data: text,
    json: text,
  },
});
const settings = {
  rounds: Number(options.rounds ?? (options.quick ? 1 : 5)),
  timeout: Number(options.timeout ?? (options.quick ? 30 : 120)),
  measureMs: options.quick ? 300 : 500,
};
const fromCaller = (path) => resolve(process.env.INIT_CWD ?? ".", path);

needNodeModules();
needNodeModules(join(import.meta.dirname, "peers"));
needRust();
const { inWorker } = await import("./sample.mjs");
const { suites } = await import("./suites.mjs");

const unknown = positionals.find((name) => !Object.hasOwn(suites, name));
if (unknown) stop(`no suite \`${unknown}\`; choose from ${Object.keys(suites).join(", ")}`);
if (!options["no-build"]) await buildPackage();

const wanted = ({ slow }) => !(options.quick && slow);
const named = ({ name }) => options.only?.split(",").some((part) => name.includes(part)) ?? true;
const number = (value) =>
  Number(value.toPrecision(3)).toLocaleString("en-US", { maximumFractionDigits: 5 });

/** One cell for each contestant. A contestant that fails is not tried again. */
function measure(job, contestants, rounds) {
  const samples = contestants.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < contestants.length; turn++) {
      const index = (turn + round) % contestants.length;
      const { sample = job.sample ?? inWorker, ...contestant } = contestants[index];
      if (!samples[index].at(-1)?.error) samples[index].push(sample(contestant, job, settings));
    }
  }
  return samples.map(
    (list) =>
      list.find(({ error }) => error) ?? list.sort((a, b) => a.figure - b.figure)[list.length >> 1],
  );
}

function show(cell, column, [first]) {
  if (cell.error) return cell.error;
  const ratio = column > 0 && !first.error ? ` (${number(cell.figure / first.figure)}×)` : "";
  return `${number(cell.figure)}${ratio}${cell.note ? `; ${cell.note}` : ""}`;
}

const results = {
  node: process.version,
  cpu: `${cpus().length} × ${cpus()[0].model}`,
  ...settings,
  suites: {},
};
console.log(`Node ${results.node} on ${results.cpu}, load ${loadavg()[0]}`);

for (const name of positionals.length > 0 ? positionals : Object.keys(suites)) {
  const suite = suites[name];
  const contestants = suite.contestants.filter(wanted).filter(named);
  const jobs = suite.cases.filter(wanted).filter(({ label }) => label.includes(options.case ?? ""));
  if (contestants.length === 0 || jobs.length === 0) continue;
  console.log(`\n${name}: ${suite.unit}\n`);
  if (suite.needsData && !options.data) {
    console.log("Skipped: it needs --data DIR.");
    continue;
  }

  const names = contestants.map((contestant) => contestant.name);
  console.log(`| | ${names.join(" | ")} |\n|---|${"---|".repeat(names.length)}`);
  results.suites[name] = { unit: suite.unit, rows: {} };
  for (const job of jobs) {
    const folder = options.data && join(fromCaller(options.data), name);
    const cells = measure({ ...job, folder }, contestants, suite.once ? 1 : settings.rounds);
    console.log(`| ${job.label} | ${cells.map(show).join(" | ")} |`);
    results.suites[name].rows[job.label] = Object.fromEntries(
      names.map((who, i) => [who, cells[i]]),
    );
  }
}
if (options.json) writeFileSync(fromCaller(options.json), `${JSON.stringify(results, null, 2)}\n`);
