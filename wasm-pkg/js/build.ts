// A typed builder for the constructs. It writes source, which the checker judges like any other.
import { argumentJson } from "./boundary.js";
import { misuse } from "./error.js";
import { checkOptions, optionKinds } from "./options.js";
import { compile, type Program } from "./program.js";
import type { Tool } from "./run/types.js";

/** A type from a library with Standard JSON Schema, such as Zod. */
interface StandardType<T> {
  readonly "~standard": {
    readonly types?: { readonly output: T } | undefined;
    readonly jsonSchema: { output(options: { target: string }): object };
  };
}

/** A JSON Schema. Annotate it as `JsonSchema<T>` to tell TypeScript what it admits. */
export type JsonSchema<T = unknown> = { readonly [keyword: string]: unknown } & {
  readonly "~admits"?: T;
};

/** The type of an input or an output. */
export type DataType<T> = StandardType<T> | JsonSchema<T>;

/** A definition, by its name. */
type Definition = readonly [name: string, source: string];

/** What the constructs need of a stage. Without methods, it varies as a function does. */
export interface StageLike<In, Out, Tools extends object> {
  /** Its expression, in Redexa. */
  readonly code: string;
  /** The stages and definitions that the expression uses. */
  readonly parts: readonly (AnyStage | Definition)[];
  /** It holds no value: it lets TypeScript compare stages. */
  readonly "~types": { run: (input: In) => Out; tools: Tools };
}

type NoTools = Record<never, never>;
type AnyStage = StageLike<never, unknown, object>;
type InputOf<S> = S extends StageLike<infer In, unknown, object> ? In : never;
type OutputOf<S> = S extends StageLike<never, infer Out, object> ? Out : never;
type ToolsOf<S> = S extends StageLike<never, unknown, infer Tools> ? Tools : never;
type Every<U> = (U extends unknown ? (each: U) => void : never) extends (all: infer All) => void
  ? All
  : never;

/** A stage that gives a `Bool`, or the source of a function such as `\\r. length(r) < 800`. */
export type Test<In, Tools extends object = NoTools> = StageLike<In, boolean, Tools> | string;

/** A function from `In` to `Out`, with the tools that a host must supply to run it. */
export class Stage<In, Out, Tools extends object = NoTools> {
  declare readonly "~types": StageLike<In, Out, Tools>["~types"];

  constructor(
    readonly code: string,
    readonly parts: readonly (AnyStage | Definition)[] = [],
  ) {}

  /** `this >> next` */
  pipe<Next, More extends object>(next: StageLike<Out, Next, More>): Stage<In, Next, Tools & More> {
    return new Stage(`${this.code} >> ${next.code}`, [this, next]);
  }

  /** A whole program with this stage as its `main`. */
  toSource(): string {
    const definitions = new Map<string, string>();
    const seen = new Set<AnyStage>();
    const pending: (AnyStage | Definition)[] = [["main", `let main = ${this.code}`], this];
    for (let part = pending.pop(); part; part = pending.pop()) {
      if (!("code" in part)) {
        const [name, source] = part;
        if ((definitions.get(name) ?? source) !== source)
          throw misuse(`\`${name}\` is defined twice`);
        definitions.set(name, source);
      } else if (!seen.has(part)) {
        seen.add(part);
        pending.push(...[...part.parts].reverse());
      }
    }
    return `${[...definitions.values()].join("\n\n")}\n`;
  }

  /** Compiles that program, or throws a `CompileError`. */
  compile(): Program<{ input: In; output: Out; tools: Tools }> {
    return compile(this.toSource());
  }
}

/** An agent's types, which are text by default, and its settings. */
export interface AgentOptions<In, Out, Callable> {
  /** The type of its input. */
  input?: DataType<In>;
  /** The type of its answer. */
  output?: DataType<Out>;
  /** Its model. Without one, the host chooses. */
  model?: string;
  /** Plain text: braces in it stay braces. */
  system?: string;
  /** A template, such as `Question: {{input.question}}`. */
  user?: string;
  /** The tools that its model may call. */
  tools?: readonly Callable[];
  /** The most turns that its model gets: 10 by default. */
  maxSteps?: number;
  /** The most tool calls in all: four for each turn by default. */
  maxToolCalls?: number;
  /** The most tokens in a reply: 4096 by default. */
  maxTokens?: number;
  /** The most bytes of input, which bounds its cost. */
  maxInputBytes?: number;
  /** The sampling temperature. */
  temperature?: number;
  /** How many more calls a reply of the wrong type gets: 1 by default. */
  repairs?: number;
  /** The most seconds for a call. */
  timeout?: number;
}

/** A tool's types, which are text by default. Without a class, a call is never repeated. */
export interface ToolOptions<In, Out> {
  /** The type of its argument. */
  input?: DataType<In>;
  /** The type of its result. */
  output?: DataType<Out>;
  /** What a model is told of it. */
  description?: string;
  /** Why a call is safe to repeat. */
  class?: "readonly" | "idempotent";
}

const TOOL_OPTIONS = optionKinds<ToolOptions<never, never>>({
  input: "any",
  output: "any",
  description: "string",
  class: "string",
});

/** A model call. */
export function agent<In = string, Out = string, Callable extends AnyStage = never>(
  name: string,
  { input, output, user, tools = [], ...rest }: AgentOptions<In, Out, Callable> = {},
): Stage<In, Out, NoTools & Every<ToolsOf<Callable>>> {
  const fields = settings(rest);
  if (user !== undefined) fields.push(`user: ${template(user)}`);
  if (tools.length > 0) fields.push(`tools: [${tools.map((tool) => tool.code).join(", ")}]`);
  const body = fields.map((field) => `  ${field},\n`).join("");
  const source = `agent ${identifier(name)}: ${type(input)} -> ${type(output)} {\n${body}}`;
  return new Stage(name, [...tools, [name, source]]);
}

/** A function of the host's. */
export function tool<const Name extends string, In = string, Out = string>(
  name: Name,
  options: ToolOptions<In, Out> = {},
): Stage<In, Out, Record<Name, Tool<In, Out>>> {
  checkOptions(options, TOOL_OPTIONS);
  const { input, output, description, class: repeat } = options;
  const comment = description?.split(/\r\n?|\n/).map((line) => `/// ${line}\n`) ?? [];
  const source = `tool ${identifier(name)}: ${type(input)} -> ${type(output)}`;
  return new Stage(name, [
    [name, comment.join("") + source + (repeat ? ` ${identifier(repeat)}` : "")],
  ]);
}

/** A function written in Redexa, such as `\\text. trim(text)`. */
export function code<In, Out>(source: string): Stage<In, Out> {
  // A comment at the end of the source must not swallow the bracket.
  return new Stage(`(${source}${source.includes("//") ? "\n" : ""})`);
}

/** Gives back its input. */
export function Id<T>(): Stage<T, T> {
  return new Stage("Id");
}

/** Gives the input to `then` if it passes the test, and else to `otherwise`. */
export function If<In, A, B, T extends object, U extends object, V extends object = NoTools>(
  test: Test<NoInfer<In>, V>,
  then: StageLike<In, A, T>,
  otherwise: StageLike<In, B, U>,
): Stage<In, A | B, T & U & V> {
  return construct("If", test, then, otherwise);
}

/** Runs `body` until the value passes the test, at most `bound` times. */
export function Loop<State, T extends object, U extends object = NoTools>(
  body: StageLike<State, NoInfer<State>, T>,
  until: Test<NoInfer<State>, U>,
  bound: number,
): Stage<State, State, T & U> {
  return construct("Loop", body, until, bound);
}

/** Gives the input to both stages. */
export function Pair<In, A, B, T extends object, U extends object>(
  first: StageLike<In, A, T>,
  second: StageLike<In, B, U>,
): Stage<In, [A, B], T & U> {
  return construct("Pair", first, second);
}

/** The first result of a pair. */
export function Fst<In, A, T extends object>(
  pair: StageLike<In, [A, unknown], T>,
): Stage<In, A, T> {
  return new Stage(`${pair.code} >> Fst`, [pair]);
}

/** The second result of a pair. */
export function Snd<In, B, T extends object>(
  pair: StageLike<In, [unknown, B], T>,
): Stage<In, B, T> {
  return new Stage(`${pair.code} >> Snd`, [pair]);
}

/** Gives the input to the route that the classifier names. */
export function Route<
  Classifier extends StageLike<never, string, object>,
  Routes extends Record<string, StageLike<InputOf<Classifier>, unknown, object>>,
  Otherwise extends StageLike<InputOf<Classifier>, unknown, object> = never,
>(
  classifier: Classifier,
  routes: Routes,
  otherwise?: Otherwise,
): Stage<
  InputOf<Classifier>,
  OutputOf<Routes[keyof Routes] | Otherwise>,
  NoTools & Every<ToolsOf<Classifier | Routes[keyof Routes] | Otherwise>>
> {
  const rows = Object.entries(routes).map(([label, route]) => `${json(label)}: ${route.code}`);
  const table = new Stage(`{ ${rows.join(", ")} }`, Object.values(routes));
  return construct("Route", classifier, table, ...(otherwise ? [otherwise] : []));
}

/** Runs `body` again, up to `retries` times, while its result fails the test. */
export function Guard<In, Out, T extends object, U extends object = NoTools>(
  body: StageLike<In, Out, T>,
  test: Test<NoInfer<Out>, U>,
  retries: number,
): Stage<In, Out, T & U> {
  return construct("Guard", body, test, retries);
}

/** Shows the history of that name to the agents in `body`, and adds to it. */
export function Memory<In, Out, T extends object>(
  body: StageLike<In, Out, T>,
  name: string,
  options: { size?: number; ttl?: number } = {},
): Stage<In, Out, T> {
  const source = `memory ${identifier(name)} { ${settings(options).join(", ")} }`;
  return construct("Memory", body, new Stage(name, [[name, source]]));
}

function construct<In, Out, Tools extends object>(
  name: string,
  ...operands: (AnyStage | string | number)[]
): Stage<In, Out, Tools> {
  const parts = operands.map((operand) => {
    if (operand instanceof Stage) return operand;
    if (typeof operand === "string") return code(operand);
    if (typeof operand === "number") return new Stage(json(operand));
    throw misuse(`\`${name}\` takes stages, and a function written in Redexa as a test`);
  });
  return new Stage(`${name}(${parts.map((part) => part.code).join(", ")})`, parts);
}

function identifier(name: string): string {
  if (/^[\p{XID_Start}_]\p{XID_Continue}*$/u.test(name)) return name;
  throw misuse(`${JSON.stringify(name)} is not a name; use letters, digits and \`_\``);
}

function settings(options: object): string[] {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  const spelt = (key: string) => identifier(key).replace(/[A-Z]/g, (c) => `_${c.toLowerCase()}`);
  return given.map(([key, value]) => `${spelt(key)}: ${json(value)}`);
}

function type(declared: DataType<unknown> | undefined): string {
  if (declared === undefined) return "Str";
  if (!("~standard" in declared)) return `Json(${json(declared)})`;
  const { jsonSchema } = (declared as StandardType<unknown>)["~standard"];
  if (!jsonSchema) throw misuse("this type can't give a JSON Schema; pass the schema itself");
  return `Json(${json(jsonSchema.output({ target: "draft-2020-12" }))})`;
}

/** JSON as Redexa reads it. `{{` can occur only in a string, where it would open a hole. */
function json(value: unknown): string {
  if (value === Number.POSITIVE_INFINITY) return "infinity";
  const respelt: Record<string, string> = { "{": "\\{", "\\b": "\\u0008", "\\f": "\\u000c" };
  return argumentJson("setting", value).replace(
    /\\.|\{(?=\{)/g,
    (found) => respelt[found] ?? found,
  );
}

function template(text: string): string {
  const pieces = text.split(/(\{\{(?!\{).*?\}\})/);
  return `"${pieces.map((piece, at) => (at % 2 ? piece : json(piece).slice(1, -1))).join("")}"`;
}
