// `redexa reduce`.

import { existsSync } from "node:fs";
import { misuse } from "../error.js";
import * as lambda from "../lambda.js";
import { command, EXIT, numberOption, type Values } from "./command.js";
import { readText } from "./files.js";
import { count, note, printJson, printResult } from "./terminal.js";

const options = {
  strategy: { value: "NAME", help: "normal (the default), applicative, name, value or need" },
  eta: { help: "Also reduce λx. M x to M" },
  fuel: { value: "N", help: "The most steps to take" },
  "max-size": { value: "N", help: "The most nodes that the term may grow to" },
  "no-prelude": { help: "Leave true, succ, Y and the rest undefined" },
  fast: { help: "Go straight to the normal form, without counting steps" },
  trace: { help: "Print every step" },
  as: { value: "FORMAT", help: "Print every step as text, latex or svg" },
  "de-bruijn": { help: "Print every step, with de Bruijn indices" },
} as const;

/** `redexa reduce`. */
export const reduce = command({
  summary: "Reduce a term of the untyped λ-calculus",
  operands: "TERM",
  details:
    "TERM is a term, a file that holds one, or - for standard input. The result is printed, and " +
    "then on standard error its name and the steps taken. The exit code is 1 if it does not end.",
  options,
  examples: [
    "redexa reduce 'add 2 3'",
    "redexa reduce '(\\x y. x) y' --trace",
    "redexa reduce lecture.lam --strategy value --as latex",
  ],
  async run([operand = ""], values) {
    const isFile = operand === "-" || /^[^\s\\λ]*\.lam$/.test(operand) || existsSync(operand);
    const text = isFile ? await readText(operand) : operand;
    if (values.fast) return printNormalForm(text, values);

    const settings = {
      ...reading(values),
      strategy: values.strategy as lambda.Strategy | undefined,
      eta: values.eta,
      deBruijn: values["de-bruijn"],
    };
    const trace = values.trace || values["de-bruijn"];
    if (values.as !== undefined || (trace && !values.json)) {
      const derivation = lambda.derive(text, { ...settings, format: values.as as lambda.Format });
      if (values.json) printJson(derivation);
      else printResult(derivation.text);
      if (derivation.status !== "normal" && !values.json)
        note("stopped:", "yellow", derivation.reason);
      return exitCode(derivation.status);
    }
    const reduction = lambda.reduce(text, { ...settings, trace });
    if (values.json) printJson(reduction);
    else printReduction(reduction);
    return exitCode(reduction.status);
  },
});

function reading(values: Values<typeof options>) {
  const limit = (name: "fuel" | "max-size") =>
    values[name] === undefined ? undefined : numberOption(`--${name}`, values[name]);
  return { prelude: !values["no-prelude"], fuel: limit("fuel"), maxSize: limit("max-size") };
}

function printNormalForm(text: string, values: Values<typeof options>): number {
  const clash = (["strategy", "eta", "trace", "as", "de-bruijn"] as const).find(
    (name) => values[name],
  );
  if (clash) throw misuse(`--fast takes no steps, so it can't be used with --${clash}`);
  const term = lambda.normalize(text, reading(values));
  if (values.json) printJson({ term, status: "normal" });
  else printResult(term);
  return EXIT.fine;
}

function printReduction({ term, folded, steps, status, reason }: lambda.Reduction) {
  const taken = count(steps, "step");
  if (status !== "normal") {
    printResult(folded);
    return note("stopped", "yellow", `after ${taken}; ${reason}`);
  }
  printResult(term);
  const name = folded !== term && folded.length < 200 ? `: ${folded}` : "";
  note(reason, "green", `after ${taken}${name}`);
}

function exitCode(status: lambda.ReductionStatus): number {
  return status === "normal" ? EXIT.fine : EXIT.findings;
}
