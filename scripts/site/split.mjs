// Optimises the playground's wasm, and moves out what a first visit can start without.
//
// Any split is correct, since `web/js/rest.ts` loads the rest when it is first called. A poor one
// is only slower, which `npm run bench:page` shows.
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run, which } from "../lib/shell.mjs";

/** The functions that can wait: all but those that check, draw and run source on the mock. */
const LATE = new RegExp(
  [
    "redexa_core::import::(?!read::|files::(is_config|has_config_name|starts_as_data))",
    "redexa_core::(assist|journal::read|lambda|syntax::printer|wire)::",
    "redexa_wasm::fetch::",
    "redexa_web_core::(course|link)::(?!Link::is_link)",
    "playground::(course|debugger::modal|lab|share)::",
    "granit_parser|miniz_oxide",
  ].join("|"),
);

/** Rewrites the wasm in a folder, and says whether there is now a `rest.wasm` beside it. */
export function optimise(folder) {
  const [wasm, rest, list] = ["playground_bg.wasm", "rest.wasm", "late.txt"].map((name) =>
    join(folder, name),
  );
  // Binaryen's npm package, which comes with rustup's tools, lacks wasm-split.
  const splits = Boolean(which("wasm-split"));
  const names = splits ? ["--debuginfo", "--no-inline=*::import::read_config*"] : [];
  run("wasm-opt", [...names, "-Oz", wasm, "-o", wasm]);
  if (!splits) return false;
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
  const [callees, early] = [new Map(), new Set()];
  for (const [, name, callee, style] of graph.matchAll(/^ {2}"(.*?)"(?: -> "(.*)";| (\[.*))/gm)) {
    // Imports are turquoise, exports gray, and the targets of indirect calls rounded.
    if (callee) callees.get(name).push(callee);
    else if (/white|gray/.test(style) && !callees.has(name)) callees.set(name, []);
    if (/gray|rounded/.test(style) && !LATE.test(name)) early.add(name);
  }
  for (const name of early) {
    for (const callee of callees.get(name) ?? []) if (!LATE.test(callee)) early.add(callee);
  }
  return [...callees.keys()].filter((name) => !early.has(name));
}
