// npm run fuzz -- [TARGET…] [--seconds N] [--replay] [--no-build]
// Gives each target N seconds of CPU time, and goes on past what it finds. With `--replay`, it runs
// the inputs that it has kept, once. Corpora, findings and the tally are kept in fuzz/work/.
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { TARGETS, writeSeeds } from "./lib/fuzz-seeds.mjs";
import { root, run, say, stop, targetDir } from "./lib/shell.mjs";
import { needFuzzTools } from "./lib/tools.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seconds: { type: "string", default: "600" },
    replay: { type: "boolean" },
    "no-build": { type: "boolean" },
  },
});
const targets = positionals.length > 0 ? positionals : TARGETS;
const unknown = targets.find((name) => !TARGETS.includes(name));
if (unknown) stop(`no target \`${unknown}\`; choose from ${TARGETS.join(", ")}`);

const buildDir = join(targetDir, "fuzz");
const workDir = join(root, "fuzz/work");
const LIMITS = ["-timeout=25", "-rss_limit_mb=2048", "-max_len=4096"];

needFuzzTools();
const host = spawnSync("rustc", ["--print=host-tuple"], { encoding: "utf8" }).stdout.trim();
if (!values["no-build"]) build();
let findings = 0;
for (const target of targets) {
  const folder = join(workDir, target);
  for (const part of ["corpus", "findings"]) mkdirSync(join(folder, part), { recursive: true });
  writeSeeds(target, folder);
  findings += values.replay ? replay(target, folder) : fuzz(target, folder);
}
if (findings > 0) stop(`${findings} inputs in fuzz/work/*/findings fail`);

function build() {
  // Sanitizers need a nightly compiler, and the core has no unsafe code for them to watch.
  const flags = ["--sanitizer=none", "--debug-assertions", "--release", "--codegen-units=16"];
  const profile = { CARGO_PROFILE_RELEASE_LTO: "off", CARGO_PROFILE_RELEASE_OPT_LEVEL: "2" };
  run("cargo", ["fuzz", "build", ...flags, "--features=engine", `--target-dir=${buildDir}`], {
    env: { ...process.env, ...profile },
  });
}

/** Runs a target with a stack little larger than wasm's. */
function libFuzzer(target, folder, args, cpuSeconds = "unlimited") {
  const script = `ulimit -s 2048; ulimit -t ${cpuSeconds}; "$@"; s=$?; times; exit $s`;
  const command = [join(buildDir, host, "release", target), "-artifact_prefix=findings/"];
  const { status, stdout, stderr } = spawnSync(
    "sh",
    ["-c", script, "sh", ...command, ...LIMITS, ...args],
    { cwd: folder, encoding: "utf8", maxBuffer: 1 << 30 },
  );
  const times = [...stdout.matchAll(/(\d+)m\s*([\d.]+)s/g)];
  const seconds = times.reduce((sum, [, minutes, rest]) => sum + 60 * minutes + Number(rest), 0);
  return { status, seconds, log: stderr };
}

function fuzz(target, folder) {
  // A finding ends a round, and the next goes on from the same corpus.
  for (let left = Number(values.seconds); left >= 1; ) {
    const { seconds, log } = libFuzzer(target, folder, ["-dict=words", "corpus"], Math.ceil(left));
    const [, runs = 0, edges = 0] = [...log.matchAll(/^#(\d+)\s.*cov: (\d+)/gm)].at(-1) ?? [];
    const round = { target, seconds: Math.round(seconds), runs: +runs, edges: +edges };
    appendFileSync(join(workDir, "tally.jsonl"), `${JSON.stringify(round)}\n`);
    say(`${target}: ${runs} runs in ${round.seconds} s of CPU time, covering ${edges} edges`);
    // No round can get past a corpus that fails.
    left = log.includes("INITED") ? left - seconds : 0;
  }
  return failing(target, folder);
}

function replay(target, folder) {
  const { status, log } = libFuzzer(target, folder, ["-runs=0", "corpus"]);
  if (status !== 0) console.error(log);
  return failing(target, folder);
}

/** Says why each finding fails, and counts those that still do. */
function failing(target, folder) {
  return readdirSync(join(folder, "findings")).filter((name) => {
    const { status, log } = libFuzzer(target, folder, [join("findings", name)]);
    const cause = log.match(/panicked at .*\n.{0,200}|ERROR: .*/)?.[0] ?? "it overflows the stack";
    if (status !== 0) say(`${target}/findings/${name}: ${cause}`);
    return status !== 0;
  }).length;
}
