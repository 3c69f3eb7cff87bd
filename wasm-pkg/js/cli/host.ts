// The host that a command line describes: its model, tools, secrets and budget.
import { Console } from "node:console";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { anthropic, openai, openaiResponses } from "../endpoints.js";
import { messageOf, misuse } from "../error.js";
import { mock } from "../mock.js";
import type { Model } from "../model.js";
import type { RunOptions } from "../run/types.js";
import { fileStore } from "../stores/file.js";
import { numberOption, type Values } from "./command.js";
import { readText } from "./files.js";

/** The options that `run` and `resume` share. */
export const HOST_OPTIONS = {
  mock: { help: "Make up the models' answers, and the results of tools that are not supplied" },
  reply: { value: "AGENT=TEXT", many: true, help: "With --mock: an agent's next answer" },
  seed: { value: "N", help: "With --mock: vary the answers" },
  model: { value: "NAME", help: "The model for agents that name none" },
  api: {
    value: "NAME",
    help: "The endpoint's format: openai (the default), responses or anthropic",
  },
  "base-url": { value: "URL", help: "The endpoint, such as http://localhost:11434/v1" },
  "key-env": { value: "VARIABLE", help: "The environment variable that holds the endpoint's key" },
  tools: { value: "FILE", help: "A JavaScript module that exports the tools" },
  secret: { value: "NAME=VARIABLE", many: true, help: "Take a secret from the environment" },
  budget: {
    value: "LIMIT=N",
    many: true,
    help: "Pause before exceeding calls, tokens, usd or seconds",
  },
  store: { value: "FILE", help: "Keep the memory regions in this file" },
  progress: { help: "Show each action, even when not on a terminal" },
} as const;

type HostValues = Values<typeof HOST_OPTIONS>;

const APIS = { openai, responses: openaiResponses, anthropic };

/** The run's options. */
export async function hostOf(values: HostValues): Promise<RunOptions> {
  // What a tool prints must not get into the JSON.
  if (values.json) globalThis.console = new Console(process.stderr);
  const limits = pairs(
    "--budget",
    values.budget?.flatMap((list) => list.split(",")),
  );
  const budget = limits.map(([name, text]) => [
    name.trim(),
    numberOption(`--budget ${name}`, text),
  ]);
  const secrets = pairs("--secret", values.secret).map(([name, from]) => [name, variable(from)]);
  return {
    model: modelOf(values),
    tools: values.tools === undefined ? undefined : await loadTools(values.tools),
    mockTools: values.mock,
    secrets: Object.fromEntries(secrets),
    budget: Object.fromEntries(budget),
    store: values.store === undefined ? undefined : fileStore(values.store),
  };
}

/** The values of an option of the form `A=B`. */
export function pairs(option: string, given: string[] = []): [string, string][] {
  return given.map((pair) => {
    const at = pair.indexOf("=");
    if (at < 1) throw misuse(`${option} takes a name, \`=\` and a value`);
    return [pair.slice(0, at), pair.slice(at + 1)];
  });
}

/** The name of an option that asks for a real endpoint, if any is given. */
export function endpointFlag(values: HostValues): string | undefined {
  return ["model", "api", "base-url", "key-env"].find((name) => name in values);
}

function modelOf(values: HostValues): Model | undefined {
  const real = endpointFlag(values);
  if (values.mock) {
    if (real) throw misuse(`--mock calls no endpoint, so it can't be used with --${real}`);
    const replies: Record<string, string[]> = Object.create(null);
    for (const [agent, text] of pairs("--reply", values.reply)) {
      replies[agent] = [...(replies[agent] ?? []), text];
    }
    return mock({ replies, seed: numberOption("--seed", values.seed ?? "0") });
  }
  if (values.reply || values.seed) throw misuse("--reply and --seed need --mock");
  if (!real) return undefined;

  const { api = "openai", model } = values;
  if (!Object.hasOwn(APIS, api))
    throw misuse(`no API \`${api}\`; choose from ${Object.keys(APIS).join(", ")}`);
  const apiKey = values["key-env"] === undefined ? undefined : variable(values["key-env"]);
  return APIS[api as keyof typeof APIS]({ baseURL: values["base-url"], apiKey, model });
}

/** The message does not quote the name, in case it is a key that was given by mistake. */
function variable(name: string): string {
  const value = process.env[name];
  if (value) return value;
  throw misuse("--key-env and --secret take the name of an environment variable that is set");
}

/** A module's named exports, and the fields of its default one, which is how CommonJS has them. */
async function loadTools(path: string) {
  // Node would run a file in another encoding, with its strings garbled.
  await readText(path);
  try {
    const module = await import(pathToFileURL(resolve(path)).href);
    return { ...module.default, ...module };
  } catch (error) {
    throw misuse(`could not load the tools in \`${path}\`: ${messageOf(error)}`);
  }
}
