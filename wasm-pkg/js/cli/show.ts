// `redexa show`.

import { toDot, toMermaid } from "../diagram.js";
import { misuse } from "../error.js";
import { toLambda } from "../lambda.js";
import type { Source } from "../source.js";
import { toDeclarations, toSource } from "../syntax.js";
import { command, EXIT } from "./command.js";
import { readSource } from "./programs.js";
import { printJson, printResult } from "./terminal.js";

/** Each form that a program can be shown in. */
const FORMATS: Record<string, (source: Source) => string> = {
  source: toSource,
  dts: toDeclarations,
  mermaid: toMermaid,
  dot: toDot,
  monitors: (source) => toMermaid(source, { monitors: true }),
  "monitors-dot": (source) => toDot(source, { monitors: true }),
  lambda: toLambda,
};

const names = Object.keys(FORMATS).join(", ");

/** `redexa show`. */
export const show = command({
  summary: "Print a program in another form",
  operands: "FILE",
  details: "FILE is a program, a config, a folder of config files, or - for standard input.",
  options: { as: { value: "FORMAT", help: `One of ${names}; source by default` } },
  examples: ["redexa show agents.yaml", "redexa show desk.rdx --as dts > desk.d.ts"],
  async run([path = ""], { as: format = "source", json }) {
    const write = Object.hasOwn(FORMATS, format) && FORMATS[format];
    if (!write) throw misuse(`no format \`${format}\`; choose from ${names}`);
    const text = write(await readSource(path));
    if (json) printJson({ format, text });
    else printResult(text);
    return EXIT.fine;
  },
});
