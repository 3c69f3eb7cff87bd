// What a command is. Its table of options gives both its parser and its help.
import { parseArgs } from "node:util";
import { messageOf, misuse } from "../error.js";

/** The exit codes. */
export const EXIT = { fine: 0, findings: 1, misuse: 2, paused: 3 } as const;

interface Option {
  help: string;
  /** The name of its value in the help. An option without one is a switch. */
  value?: string;
  /** Whether it may be given more than once. */
  many?: boolean;
}

/** A command's options, by name. */
export type Options = Record<string, Option>;

type ValueOf<O extends Option> = O extends { many: true }
  ? string[]
  : O extends { value: string }
    ? string
    : boolean;

/** The parsed values of a table of options. */
export type Values<O extends Options> = { [Name in keyof O]?: ValueOf<O[Name]> } & {
  json?: boolean;
  help?: boolean;
};

/** One of the commands of `redexa`. */
export interface Command<O extends Options = Options> {
  summary: string;
  /** Its operands, such as `FILE [INPUT]` or `PATH...`. */
  operands: string;
  details: string;
  options: O;
  examples: string[];
  /** Does the work, and gives the exit code. */
  run(operands: string[], values: Values<O>): Promise<number>;
}

/** Declares a command, so that `run` is typed by its options. */
export function command<const O extends Options>(declared: Command<O>): Command {
  return declared as Command;
}

/** An option's value as a number that is not negative. */
export function numberOption(name: string, text: string): number {
  const value = text.trim() === "" ? Number.NaN : Number(text);
  if (value >= 0 && Number.isFinite(value)) return value;
  throw misuse(`${name} needs a number that is not negative, not \`${text}\``);
}

function allOptions({ options }: Command): Options {
  return {
    ...options,
    json: { help: "Print the result as JSON" },
    help: { help: "Show this help" },
  };
}

/** Reads a command's arguments. */
export function parse(name: string, command: Command, args: string[]) {
  const options = Object.entries(allOptions(command)).map(([option, { value, many = false }]) => [
    option,
    {
      type: value ? "string" : "boolean",
      multiple: many,
      ...(option === "help" && { short: "h" }),
    },
  ]);
  try {
    const parsed = parseArgs({
      args,
      options: Object.fromEntries(options),
      allowPositionals: true,
      tokens: true,
    });
    refuseRepeats(command.options, parsed.tokens);
    const values = parsed.values as Values<Options>;
    if (!values.help) countOperands(command.operands.split(" "), parsed.positionals);
    return { values, positionals: parsed.positionals };
  } catch (error) {
    throw misuse(`${messageOf(error)}\nSee \`redexa ${name} --help\`.`);
  }
}

/** Otherwise the last value would win, and an earlier one be dropped in silence. */
function refuseRepeats(options: Options, tokens: { kind: string; name?: string }[]) {
  const names = tokens.flatMap(({ name }) => name ?? []);
  const isSingle = (name: string) => options[name]?.value && !options[name].many;
  const repeated = names.find((name, at) => isSingle(name) && names.indexOf(name) < at);
  if (repeated) throw new Error(`--${repeated} is given twice, but takes one value`);
}

function countOperands(expected: string[], given: string[]) {
  const missing = expected.slice(given.length).find((operand) => !operand.startsWith("["));
  if (missing) throw new Error(`${missing.replace("...", "")} is missing`);
  if (given.length > expected.length && !expected.at(-1)?.includes("...")) {
    throw new Error(`did not expect \`${given[expected.length]}\`; put text with spaces in quotes`);
  }
}

function columns(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}

/** The help for one command. */
export function usage(name: string, command: Command): string {
  const options = Object.entries(allOptions(command));
  return `Usage: redexa ${name} ${command.operands} [options]

${command.summary}.
${command.details}

Options:
${columns(options.map(([option, { value = "", help }]) => [`--${option} ${value}`, help]))}

Examples:
${command.examples.map((example) => `  ${example}`).join("\n")}`;
}

/** The help for the whole program. */
export function overview(commands: Record<string, Command>): string {
  return `Redexa checks and runs typed LLM-agent programs.

Usage: redexa COMMAND [options]

Commands:
${columns(Object.entries(commands).map(([name, { summary }]) => [name, summary]))}

See \`redexa COMMAND --help\` for a command's options, and \`redexa --version\` for the release.
Exit codes: 0 fine, 1 findings or a failed run, 2 misuse, 3 paused.`;
}
