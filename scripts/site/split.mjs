// Splits the playground's wasm in two, so that a first visit can start without the larger features.
//
// Any split is correct, since `web/js/rest.ts` loads the rest when it is first called. A poor one
// is only slower, which `npm run bench:page` shows.
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run, which } from "../lib/shell.mjs";

/** The paths whose code can wait: the first example is checked, drawn and run without it. */
const LATE = [
  "redexa_core::import::(?!read$|files::(is_config|has_config_name|starts_as_data))",
  "redexa_core::(assist|journal::Journal|lambda|regex|syntax::printer|wire)\\b",
  "redexa_core::(policy::resolve|behaviour::(paths|search)|check::exhaustive)::",
  "redexa_core::(schema::(compile|example|validate)|machine::store::Entries|run::fork)\\b",
  "redexa_core::types::Type>::from_schema",
  "redexa_wasm::fetch::",
  "redexa_web_core::(course|link)::(?!Link>::is_link)",
  "playground::(course|dialog|lab|share)::",
  "playground::debugger::(charts|derivation|graph::export|http|monitor)::",
  "playground::debugger::(answer::Form|modal::AddFile|replies::RepliesDialog|settings::SettingsDialog)",
  "playground::debugger::(Debugger>::(dialog|panel)|session::Session>::fork|driver::Driver>::start::)",
  "granit_parser|miniz_oxide",
].join("|");
const [IS_LATE, MENTIONS_LATE] = [new RegExp(`^<?(${LATE})`), new RegExp(LATE)];

/** Rewrites the wasm in a folder, and says whether there is now a `rest.wasm` beside it. */
export function split(folder) {
  const [wasm, rest, list] = ["playground_bg.wasm", "rest.wasm", "late.txt"].map((name) =>
    join(folder, name),
  );
  // Binaryen's npm package, which comes with rustup's tools, lacks wasm-split.
  if (!which("wasm-split")) {
    run("wasm-opt", ["-Oz", wasm, "-o", wasm]);
    return false;
  }
  writeFileSync(list, lateFunctions(wasm).join("\n"));
  const outputs = ["-o1", wasm, "-o2", rest];
  run("wasm-split", [wasm, `--split-funcs=@${list}`, "--export-prefix=%", ...outputs]);
  rmSync(list);
  return true;
}

/** The late functions, and those that only they call. */
function lateFunctions(wasm) {
  const options = { encoding: "utf8", maxBuffer: 1 << 28 };
  const graph = execFileSync("wasm-opt", [wasm, "--quiet", "--print-call-graph"], options);
  const [callees, entries] = [new Map(), []];
  for (const [, name, callee, style] of graph.matchAll(/^ {2}"(.*?)"(?: -> "(.*)";| (\[.*))/gm)) {
    // Imports are turquoise, exports gray, and the targets of indirect calls rounded.
    if (callee) callees.get(name).push(callee);
    else if (/white|gray/.test(style) && !callees.has(name)) callees.set(name, []);
    if (/gray|rounded/.test(style)) entries.push(name);
  }
  // The compiler merges equal functions under any one of their names, so the name of a simple
  // function says little. Crates' hashes are left out of the names.
  const fits = (pattern, name) =>
    callees.get(name)?.length > 2 && pattern.test(name.replace(/\\5b\w+\\5d/g, ""));
  const early = new Set(entries.filter((name) => !fits(MENTIONS_LATE, name)));
  for (const name of early) {
    for (const callee of callees.get(name) ?? []) if (!fits(IS_LATE, callee)) early.add(callee);
  }
  return [...callees.keys()].filter((name) => !early.has(name));
}
