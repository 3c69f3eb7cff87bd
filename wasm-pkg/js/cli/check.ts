// `redexa check`.
import { join } from "node:path";
import { argumentJson, attempt, fromJson, toJson } from "../boundary.js";
import type { CheckOptions, Report } from "../check.js";
import type { CostBound, Policy } from "../shapes.js";
import { type Source, sourcesJson } from "../source.js";
import { checkForTerminal, sarifLog } from "../wasm.js";
import { command, EXIT } from "./command.js";
import { PRICES_OPTION, readPrices } from "./files.js";
import { between, readPrograms } from "./programs.js";
import { count, dollars, hasColour, paint, printJson, safe } from "./terminal.js";

/** The most agents in the breakdown of a cost. */
const STAGES = 5;

/** `redexa check`. */
export const check = command({
  summary: "Check programs, and print what each may do and cost",
  operands: "PATH...",
  details: `PATH is a program, a config, a folder of them, or - for standard input. The exit code is 1 if there is
an error. With --json, one program gives its report, and several give a list.`,
  options: {
    strict: { help: "Reject a clause that is not proved" },
    model: { value: "NAME", help: "Price the agents that name no model as this one" },
    prices: PRICES_OPTION,
    allow: {
      value: "CODES",
      many: true,
      help: "Leave out these warnings and notes, such as L010,L030",
    },
    "deny-warnings": { help: "Exit with 1 if there is a warning, too" },
    sarif: { help: "Print the findings as SARIF" },
    derivations: { help: "Print each definition's typing derivation" },
  },
  examples: ["redexa check desk.rdx --model gpt-4o-mini", "redexa check config/ --json"],
  async run(paths, { strict, model, prices, derivations, allow, sarif, json, ...flags }) {
    const options = {
      strict,
      model,
      prices: await readPrices(prices),
      derivations,
      allow: allow?.flatMap((codes) => codes.split(/[\s,]+/)),
    };
    const checked = [];
    for (const given of paths) {
      for (const { path, root, source } of await readPrograms(given))
        checked.push({ path, root, ...inspect(source, options) });
    }

    const reports = checked.map(({ path, report }) => ({ path, ...report }));
    if (sarif) printJson(JSON.parse(sarifLog(toJson(checked.flatMap(placed)))));
    else if (json) printJson(reports.length === 1 ? reports[0] : reports);
    else console.log([...checked.map(describe), ...total(reports)].join("\n\n"));
    const passes = (report: Report) =>
      report.ok && !(flags["deny-warnings"] && tally([report]).length > 0);
    return reports.every(passes) ? EXIT.fine : EXIT.findings;
  },
});

/** A program's findings, with their files named as from the working folder. */
function placed({ root, report }: { root: string; report: Report }) {
  return report.diagnostics.map((found) => ({
    ...found,
    file: between(".", join(root, found.file)),
  }));
}

function inspect(source: Source, options: CheckOptions) {
  const colour = Boolean(hasColour(process.stdout));
  const json = attempt(() =>
    checkForTerminal(sourcesJson(source), argumentJson("option", options), colour),
  );
  const [report, findings, derivations]: [Report, string, string[]] = fromJson(json);
  return { report, findings, derivations };
}

/** The numbers of errors and of warnings, where there are any. */
function tally(reports: Report[]): string[] {
  const findings = reports.flatMap(({ diagnostics }) => diagnostics);
  return (["error", "warning"] as const).flatMap((severity) => {
    const found = findings.filter((finding) => finding.severity === severity).length;
    return found > 0 ? [count(found, severity)] : [];
  });
}

/** A closing line, if there are several programs. */
function total(reports: Report[]): string[] {
  if (reports.length < 2) return [];
  return [
    paint("bold", `${count(reports.length, "program")}: ${tally(reports).join(", ") || "ok"}`),
  ];
}

function describe({
  path,
  report,
  findings,
  derivations,
}: ReturnType<typeof inspect> & { path: string }) {
  const verdict = report.ok
    ? paint("green", ["ok", ...tally([report])].join(", "))
    : paint("red", tally([report]).join(", "));
  const rows = manifest(report).map(
    ([name, text]) => `  ${paint("dim", name.padEnd(13))}  ${text}`,
  );
  const summary = [`${paint("bold", path)}: ${verdict}`, ...rows].join("\n");
  return [findings.trimEnd(), ...derivations.map((text) => safe(text.trimEnd())), summary]
    .filter(Boolean)
    .join("\n\n");
}

function manifest({ format, type, effects, cost, policies }: Report): [string, string][] {
  const list = (names: string[]) => safe(names.join(", ")) || "none";
  const rows: Record<string, string[]> = {
    format: format === "redexa" ? [] : [format],
    type: type ? [safe(type)] : [],
    ...(effects && {
      behaviour: [safe(effects.notation)],
      effects: [list(effects.tags)],
      requests: [
        list(
          effects.requested.map((name) =>
            effects.escaping.includes(name) ? name : `${name} (handled)`,
          ),
        ),
      ],
      deterministic: [effects.deterministic ? "yes" : "no"],
    }),
    "cost at most": cost ? describeBound(cost) : [],
    policy: policies.map(describePolicy),
  };
  return Object.entries(rows).flatMap(([name, lines]) =>
    lines.map((line, index): [string, string] => [index === 0 ? name : "", line]),
  );
}

function describeBound(bound: CostBound): string[] {
  const amounts = ({ calls, tokens, usd }: Pick<CostBound, "calls" | "tokens" | "usd">) => [
    calls === null ? "unknown calls" : count(calls, "call"),
    tokens === null ? "unknown tokens" : count(tokens, "token"),
    usd === null ? "unknown price" : dollars(usd),
  ];
  const { outputTokens, seconds, breakdown } = bound;
  const [calls, tokens, usd] = amounts(bound);
  const output = outputTokens ? ` (${outputTokens.toLocaleString("en-US")} of output)` : "";
  const time = seconds ? `, ${count(seconds, "second")}` : "";
  const stages = breakdown.length > 1 ? breakdown.slice(0, STAGES) : [];
  return [
    `${calls}, ${tokens}${output}, ${usd}${time}`,
    ...stages.map((stage) => paint("dim", `${stage.agent}: ${amounts(stage).join(", ")}`)),
  ];
}

function describePolicy({ clause, verdict, flow }: Policy): string {
  const style = ({ proved: "green", residual: "yellow", violated: "red" } as const)[verdict];
  return `${paint(style, verdict.padEnd(8))}  ${safe(clause)}${flow === "main" ? "" : safe(` (in ${flow})`)}`;
}
