// node scripts/prices.mjs
// Rewrites the price table from the newest release of @pydantic/genai-prices.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";

const PACKAGE = "@pydantic/genai-prices";
// Each provider's own models. The first to list a name gives its price.
const PROVIDERS = ["openai", "anthropic", "google", "deepseek", "mistral", "x-ai"];
const NO_CHAT = /embed|tts|transcribe|whisper|image|audio|realtime|moderation|^ft:/;

const npm = (...words) => execFileSync("npm", words, { encoding: "utf8" });

/** The dearest rate that a request within the window can be charged, in picodollars a token. */
function dearest(model, key) {
  // Dated prices replace earlier ones; prices by the hour apply side by side.
  const all = Array.isArray(model.prices) ? model.prices : [{ prices: model.prices }];
  const latest = all.findLastIndex(({ constraint }) => constraint?.type === "start_date");
  const rates = all.slice(Math.max(latest, 0)).flatMap(({ prices }) => {
    const { base = prices[key], tiers = [] } = prices[key] ?? {};
    const reachable = tiers.filter(({ start }) => start < (model.context_window ?? Infinity));
    return [base, ...reachable.map(({ price }) => price)];
  });
  return Math.round(Math.max(...rates) * 1e6);
}

const aliases = (match) => match.or?.flatMap(aliases) ?? (match.equals ? [match.equals] : []);

const folder = mkdtempSync(join(tmpdir(), "redexa-prices-"));
try {
  const { version, time } = JSON.parse(npm("view", PACKAGE, "version", "time", "--json"));
  npm("install", "--prefix", folder, "--ignore-scripts", `${PACKAGE}@${version}`);
  const { findProvider } = createRequire(join(folder, "index.js"))(PACKAGE);
  const rows = new Map();
  for (const model of PROVIDERS.flatMap((providerId) => findProvider({ providerId }).models)) {
    const [input, output] = [dearest(model, "input_mtok"), dearest(model, "output_mtok")];
    if (!(input > 0 && output > 0)) continue;
    const row = [input, output, model.context_window ?? []].flat().join(" ");
    for (const name of [model.id, ...aliases(model.match)]) {
      if (/^[\w.:-]+$/.test(name) && !NO_CHAT.test(name) && !rows.has(name)) rows.set(name, row);
    }
  }
  const needed = ([name, row]) => {
    const undated = name.replace(/-(\d{4}-\d\d-\d\d|\d{8}|latest)$/, "");
    return undated === name || rows.get(undated) !== row;
  };
  const lines = [...rows].filter(needed).map((row) => row.join(" "));
  const credit = `# From ${PACKAGE} ${version} of ${time[version].slice(0, 10)}, MIT License, © Pydantic Services Inc.`;
  const table = new URL("../core/src/cost/prices.txt", import.meta.url);
  writeFileSync(table, `${[credit, ...lines.sort()].join("\n")}\n`);
  console.log(`${lines.length} models`);
} finally {
  rmSync(folder, { recursive: true });
}
