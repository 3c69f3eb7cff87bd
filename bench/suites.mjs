// What is measured. A suite is a table, with a row for each case and a column for each contestant.
//
// A case names a `mode` of `worker.mjs`, a `workload` that the contestant's file exports, and its
// `size`. A case or contestant marked `slow` is left out of a quick run.
import { inBundle, inCli, inRustCore, inRustLambda } from "./sample.mjs";
import { terms } from "./terms.mjs";
import { toolSuites } from "./tools.mjs";

const peer = (name, more) => ({ name, file: `./peers/${name}.mjs`, ...more });
const ours = (name, file, more) => ({ name, file: `./redexa/${file}.mjs`, ...more });

const redexa = ours("redexa", "full");
const slim = ours("redexa/slim", "slim");
const peers = ["plain", "effect", "xstate", "mastra", "langgraph"].map((name) => peer(name));

function cases(mode, list) {
  return list.map(([workload, size, more]) => ({
    label: `${workload} ${size.toLocaleString("en-US")}`,
    mode,
    workload,
    size,
    ...more,
  }));
}

const overheads = cases("steady", [
  ["chain", 10],
  ["chain", 100],
  ["loop", 1000],
  ["fanout", 64],
  ["router", 8],
]);

/** The smaller size of each run in `redexa/features.mjs`. */
const FEATURE_SIZES = {
  toolUse: 10,
  structured: 1000,
  events: 1000,
  streaming: 10_000,
  recorded: 1000,
  rendered: 1000,
  forked: 1000,
  seeks: 1000,
  remembered: 1000,
  mapped: 1000,
  policed: 1000,
  computed: 1000,
};

export const suites = {
  speed: {
    unit: "µs per model call",
    contestants: [redexa, ...peers],
    cases: overheads,
  },
  native: {
    unit: "µs per model call through the Rust crate",
    contestants: [{ name: "redexa-core", sample: inRustCore }, peer("effect")],
    cases: overheads,
  },
  large: {
    unit: "µs per stage with a 100 kB value",
    contestants: [redexa, ...peers],
    cases: cases("steady", [
      ["chain", 100, { label: "passed through 100 stages", replyBytes: 100_000, echo: true }],
      ["chain", 100, { label: "made anew at each of 100", replyBytes: 100_000 }],
    ]),
  },
  memory: {
    unit: "bytes per suspended run",
    once: true,
    contestants: [redexa, ...peers],
    cases: cases("suspended", [["chain", 5]]),
  },
  cold: {
    unit: "ms to import, build and run once",
    contestants: [redexa, slim, ...peers],
    cases: cases("cold", [["chain", 10]]),
  },
  bundle: {
    unit: "kB that a browser downloads, minified and gzipped",
    once: true,
    contestants: [slim, redexa, ...peers],
    cases: [{ label: "four workloads", sample: inBundle }],
  },
  stress: {
    unit: "ms to build and run once",
    once: true,
    contestants: [
      redexa,
      ...peers.map((one) => ({ ...one, slow: /mastra|langgraph/.test(one.name) })),
    ],
    cases: cases("once", [
      ["chain", 10_000],
      ["nest", 5000],
      ["loop", 100_000],
    ]),
  },
  scale: {
    unit: "ms to build and run once, at ten times the stress sizes",
    once: true,
    contestants: [redexa, peer("effect")],
    cases: cases("once", [
      ["chain", 100_000],
      ["nest", 50_000],
      ["loop", 1_000_000],
    ]),
  },
  history: {
    unit: "µs per checkpointed step of 1 kB, and what is stored",
    contestants: [
      redexa,
      ...[
        "plain-log",
        "xstate",
        "mastra-store",
        "mastra-journal",
        "langgraph",
        "langgraph-delta",
      ].map((name) => peer(name)),
    ],
    cases: cases("steady", [["history", 200, { replyBytes: 1023 }]]),
  },
  features: {
    unit: "ms for a run that uses one feature",
    contestants: [ours("redexa", "features")],
    cases: cases(
      "job",
      Object.entries(FEATURE_SIZES).flatMap(([name, size]) => [
        [name, size],
        [name, size * 10],
      ]),
    ),
  },
  journal: {
    unit: "ms",
    contestants: [ours("redexa", "journal")],
    cases: cases("job", [
      ["resumeEntries", 10_000, { label: "resume 10,000 entries" }],
      ["resumeEntries", 100_000, { label: "resume 100,000 entries", slow: true }],
      ["replayEntries", 10_000, { label: "replay 10,000 entries" }],
    ]),
  },
  check: {
    unit: "ms",
    contestants: [ours("redexa", "check")],
    cases: cases("job", [
      ["lines", 1000, { label: "1,000 lines" }],
      ["lines", 10_000, { label: "10,000 lines" }],
      ["clauses", 1000, { label: "1,000 lines under 20 clauses" }],
      ["doubling", 40, { label: "40 definitions, each twice the last" }],
    ]),
  },
  policy: {
    unit: "ms for 1,000 tool calls",
    contestants: [ours("redexa", "check")],
    cases: cases("job", [
      ["unpoliced", 1000, { label: "no clause" }],
      ["proved", 1000, { label: "20 proved clauses" }],
    ]),
  },
  ...toolSuites,
  configs: {
    unit: "ms for `redexa check`",
    needsData: true,
    contestants: [{ name: "redexa", sample: inCli }],
    cases: [{ label: "the sample of configs" }],
  },
  lambda: {
    unit: "ms to the normal form (Redexa's include parsing and printing; the peers' do not)",
    contestants: [
      ours("redexa normalize", "lambda"),
      ours("redexa reduce", "lambda", { workload: "counted" }),
      peer("lambda-calculus-3", { deepStack: true }),
      peer("lambda-calculus-1", { deepStack: true }),
      { name: "lambda_calculus (Rust)", sample: inRustLambda },
    ],
    cases: Object.keys(terms).map((size) => ({
      label: size,
      mode: "job",
      workload: "normalize",
      size,
      slow: size.endsWith("5"),
    })),
  },
};
