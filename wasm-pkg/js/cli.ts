#!/usr/bin/env node
// The `redexa` command.
import "./cli/tiering.js";
import { check } from "./cli/check.js";
import { type Command, EXIT, overview, parse, usage } from "./cli/command.js";
import { fmt } from "./cli/fmt.js";
import { mcp } from "./cli/mcp.js";
import { reduce } from "./cli/reduce.js";
import { replay, resume, run } from "./cli/run.js";
import { show } from "./cli/show.js";
import { printError, printJson } from "./cli/terminal.js";
import { CompileError, misuse, RedexaError } from "./error.js";
import { version } from "./index.js";

const COMMANDS: Record<string, Command> = {
  check,
  run,
  resume,
  replay,
  show,
  reduce,
  fmt,
  mcp,
};

async function main([name, ...args]: string[]): Promise<number> {
  if (name === "--version" || name === "-V") return print(version);
  if (name === "help" && args[0]) return main([args[0], "--help"]);
  if (name === "help" || name === "--help" || name === "-h") return print(overview(COMMANDS));
  if (name === undefined) {
    console.error(overview(COMMANDS));
    return EXIT.misuse;
  }

  const command = Object.hasOwn(COMMANDS, name) && COMMANDS[name];
  if (!command) {
    const names = Object.keys(COMMANDS).join(", ");
    throw misuse(`no command \`${name}\`; choose from ${names}`);
  }
  const { values, positionals } = parse(name, command, args);
  return values.help ? print(usage(name, command)) : command.run(positionals, values);
}

function print(text: string): number {
  console.log(text);
  return EXIT.fine;
}

function report(error: unknown, json: boolean): number {
  if (!(error instanceof RedexaError)) throw error;
  const diagnostics = error instanceof CompileError ? error.diagnostics : undefined;
  const { kind, code, message } = error;
  if (json) printJson({ error: { kind, code, message, diagnostics } });
  else printError(error);
  return error.kind === "usage" ? EXIT.misuse : EXIT.findings;
}

// A reader such as `head` may stop early. The command still finishes, since it may be mid-action.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

const args = process.argv.slice(2);
const status = await main(args).catch((error) => report(error, args.includes("--json")));
// A module of tools may have left a connection open, which would keep the process alive.
process.stdout.write("", () => process.stderr.write("", () => process.exit(status)));
