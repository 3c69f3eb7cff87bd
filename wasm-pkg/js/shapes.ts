// Written by `cargo run -p redexa-typegen` from the Rust types. Edit those, and run it again.

/** Any JSON value. An integer that a `number` can't hold exactly is a `bigint`. */
export type Json = null | boolean | number | bigint | string | Json[] | { [key: string]: Json };

/** A range of bytes in one of a program's files. */
export interface Span {
  /** The file's index among the program's files. */
  file: number;
  /** The first byte. */
  start: number;
  /** One past the last byte. */
  end: number;
}

/**
 * How much a finding matters. Only errors stop a program from running.
 *
 * - `info`: Worth knowing.
 * - `warning`: Probably a mistake.
 * - `error`: The program can't run.
 */
export type Severity = "info" | "warning" | "error";

/** A stretch of a file. Lines and columns count from 1, and columns count characters. */
export interface Place {
  /** The file's name. */
  file: string;
  /** The line of the first character. */
  line: number;
  /** The column of the first character. */
  column: number;
  /** The line of the end. */
  endLine: number;
  /** The column just after the last character. */
  endColumn: number;
}

/** A finding as users get it. */
export interface Diagnostic extends Place {
  /** A stable code, such as `E012`. */
  code: string;
  /** How much it matters. */
  severity: Severity;
  /** What is wrong. */
  message: string;
  /** What to do about it. */
  hint: string | null;
  /** Other places that explain it, in reading order. */
  related: Related[];
}

/** Another place that explains a finding. */
export interface Related extends Place {
  /** What happens there. */
  message: string;
}

/** The most that a scope or a run may spend. `null` sets no limit. */
export interface Budget {
  /** Model calls, repairs included. */
  calls?: number | undefined;
  /** Tokens, in and out. */
  tokens?: number | undefined;
  /** Dollars. */
  usd?: number | undefined;
  /** Seconds, leaving pauses out. */
  seconds?: number | undefined;
}

/** A model's price for one token. In JSON it is in dollars per million tokens. */
export interface Price {
  /** For a token in. */
  input: number;
  /** For a token out. */
  output: number;
  /** The most tokens that the model takes in. */
  window?: number | undefined;
}

/** What a run may do. */
export interface Effects {
  /** The behaviour in the calculus's notation, cut short if it is long. */
  notation: string;
  /** The highest level among the escaping actions. */
  level: Level;
  /** The tags of the actions that can reach the host. */
  tags: string[];
  /** The actions that can reach the host. */
  escaping: string[];
  /** The actions that may be requested, handled or not. */
  requested: string[];
  /** Whether the input and the store decide the result: no model, tool or person has a say. */
  deterministic: boolean;
}

/**
 * How far an effect reaches.
 *
 * - `pure`: Nothing outside the machine.
 * - `state`: The store.
 * - `io`: Tools and people.
 * - `llm`: Models.
 */
export type Level = "pure" | "state" | "io" | "llm";

/** An upper bound on each part of a cost. `null` is unknown or unbounded. */
export interface CostBound {
  /** Model calls, repairs included. */
  calls: number | null;
  /** Tokens, in and out. */
  tokens: number | null;
  /** Tokens in. */
  inputTokens: number | null;
  /** Tokens out. */
  outputTokens: number | null;
  /** Dollars. */
  usd: number | null;
  /** Dollars for the tokens in. */
  inputUsd: number | null;
  /** Dollars for the tokens out. */
  outputUsd: number | null;
  /** Seconds spent waiting for models and tools, under any schedule. */
  seconds: number | null;
  /** Each agent's share of the costliest path, before any `limit`, largest first. */
  breakdown: CostShare[];
}

/** One agent's share of a bound. */
export interface CostShare {
  /** The agent. */
  agent: string;
  /** Its model, if that is known. */
  model: string | null;
  /** Its calls. */
  calls: number | null;
  /** Its tokens. */
  tokens: number | null;
  /** Its dollars. */
  usd: number | null;
}

/** One clause of one flow's spec. */
export interface Policy {
  /** The clause, as it is written. */
  clause: string;
  /** Whether it holds. */
  verdict: Verdict;
  /** The flow. */
  flow: string;
  /** For a violation, the actions on a shortest path to it; only the last ones of a long path. */
  path?: string[];
}

/**
 * Whether a clause holds.
 *
 * - `proved`: It holds on every run, and needs no check.
 * - `residual`: It depends on data or on a model's choice, so it is checked before each action.
 * - `violated`: A path that is written in the program breaks it.
 */
export type Verdict = "proved" | "residual" | "violated";

/** A judgement, with the rule that concludes it and that rule's premises. */
export interface Derivation {
  /** The rule, such as `T-Compose`. */
  rule: string;
  /** Where the expression stands. */
  span: Span;
  /** The expression on one line, cut short if it is long. It is empty for a subtyping premise. */
  subject: string;
  /** The expression's type, or `A <: B`. */
  judgement: string;
  /** What evaluating the expression does, and then calling it if it is a function. */
  effect: string;
  /** The premises, in the order of the source. */
  premises: Derivation[];
}

/** What to check for, and what to find out besides. */
export interface CheckOptions {
  /** Whether a clause that needs a check at run time is an error. */
  strict?: boolean | undefined;
  /** The model of the agents that name none, for the cost bound. */
  model?: string | undefined;
  /** Prices by model, which override the table's. */
  prices?: Record<string, Price> | undefined;
  /** Whether to give the typing derivation of each definition. */
  derivations?: boolean | undefined;
  /** Whether to fill in `Checked::mentions`. */
  mentions?: boolean | undefined;
  /** The codes of warnings and notes to leave out. */
  allow?: string[] | undefined;
}

/** The findings as JSON shows them. */
export interface Report {
  /** Whether the program can be run. */
  ok: boolean;
  /** `redexa`, or the framework whose config was imported. */
  format: string;
  /** The type of `main`. */
  type: string | null;
  /** What a run may do. */
  effects: Effects | null;
  /** The most that a run may cost. */
  cost: CostBound | null;
  /** A verdict for each clause. */
  policies: Policy[];
  /** The findings. */
  diagnostics: Diagnostic[];
  /** The derivations, if they were asked for. */
  derivations?: Derivation[];
}

/** The part of a request that is the same for each call of an agent. */
export interface Profile {
  /** The agent's name. */
  agent: string;
  /** The model that the agent names. Without one, the host chooses. */
  model?: string;
  /** The most tokens in the reply. */
  maxTokens: number;
  /** The sampling temperature. */
  temperature?: number;
  /** The JSON Schema of the answer, unless it is plain text. It need not describe an object. */
  schema?: Json;
  /** The labels that a classifier chooses from. Its system prompt already lists them. */
  labels?: string[];
  /** The tools that the model may call. */
  tools?: ToolSpec[];
  /** The most turns that the model gets. */
  maxSteps?: number;
}

/** One call to a model. */
export interface ModelRequest extends Profile {
  /** The conversation so far. */
  messages: Message[];
}

/** A tool, as a model is told of it. */
export interface ToolSpec {
  /** Its name. */
  name: string;
  /** What it is for. */
  description?: string;
  /** The JSON Schema of an object. An argument of another type is its one field, `input`. */
  parameters: Json;
}

/**
 * Who speaks.
 *
 * - `system`: The program's standing instructions.
 * - `user`: The agent's input.
 * - `assistant`: The model.
 * - `tool`: The result of a tool call.
 */
export type Role = "system" | "user" | "assistant" | "tool";

/** One message of a conversation. */
export interface Message {
  /** Who speaks. */
  role: Role;
  /** The text. */
  content: string;
  /** The calls that an assistant's message makes. */
  toolCalls?: ToolCall[];
  /** The call that a tool's message answers. */
  toolCallId?: string;
  /** Whether a tool's message reports a failure. */
  isError?: boolean;
  /** The `echo` of the reply that this message was. */
  echo?: Json;
}

/** A model's request to call a tool. */
export interface ToolCall {
  /** The provider's id for the call. The run makes one up if it is empty. */
  id?: string;
  /** The tool. */
  name: string;
  /** An object, or its JSON text, which may be malformed. */
  arguments: Json;
  /** What the provider wants sent back with this call. */
  echo?: Json;
}

/** A model's reply. */
export interface ModelReply {
  /** The answer. */
  text?: string | undefined;
  /** The tools that it asks for. */
  toolCalls?: ToolCall[] | undefined;
  /** What the provider counted. Without it, the run estimates. */
  usage?: Usage | undefined;
  /** Why it ended, unless it ended normally. */
  stop?: Stop | undefined;
  /** Its reasoning, where the provider shows it. */
  reasoning?: string | undefined;
  /** What the provider wants sent back with this turn, such as signed thinking blocks. */
  echo?: Json | undefined;
}

/**
 * Why a reply is no answer.
 *
 * - `truncated`: It was cut off at `max_tokens` or at the model's window.
 * - `refused`: The model or the provider declined.
 */
export type Stop = "truncated" | "refused";

/** The tokens of one call. */
export interface Usage {
  /** All the input, cached or not. */
  inputTokens: number;
  /** All the output, reasoning included. */
  outputTokens: number;
  /** The part of the input that was read from a cache. */
  cachedTokens?: number;
  /** The part of the output that was reasoning. */
  reasoningTokens?: number;
}

/** The settings that steer a run. They are written in its journal. */
export interface Settings {
  /** Whether independent branches overlap. */
  schedule?: Schedule | undefined;
  /** The most model and tool calls in flight: 64 by default. */
  concurrency?: number | undefined;
  /** The most that the run may spend before it pauses. */
  budget?: Budget | undefined;
  /** A spec that the whole run must keep, such as `deny(Email)`. */
  grant?: string | undefined;
  /** The name of the host's model, for the price of agents that name none. */
  model?: string | undefined;
  /** Prices by model, which take precedence over the table. `null` marks one as unknown. */
  prices?: Record<string, Price | null> | undefined;
  /** The most steps of the machine: 10 million by default. */
  stepLimit?: number | undefined;
  /** How many times a call that failed for a passing reason is sent again: 2 by default. */
  retries?: number | undefined;
  /** The most seconds for a tool call, or for the call of an agent that sets no `timeout`. */
  timeout?: number | undefined;
  /** Checks even the clauses that the checker proved, to test the checker. */
  checkProved?: boolean | undefined;
}

/**
 * The order in which branches run.
 *
 * - `concurrent`: When a branch waits and the next is independent of it, the next starts.
 * - `sequential`: Each branch ends before the next starts.
 */
export type Schedule = "concurrent" | "sequential";

/** What has been spent. No part of it ever decreases. */
export interface Cost {
  /** Model calls, repairs included. */
  calls: number;
  /** Tokens, in and out. */
  tokens: number;
  /** Tokens sent. */
  inputTokens: number;
  /** Tokens received. */
  outputTokens: number;
  /** Dollars, or `null` if a model that was called has no known price. */
  usd: number | null;
  /** Seconds, leaving pauses out. */
  seconds: number;
  /** Whether some tokens were estimated, because a model reported none. */
  estimated: boolean;
  /** Whether a model reported more than was reserved for its call. */
  overspent: boolean;
}

/** Why something failed. A `fail` arm receives it as `{ kind, message }`. */
export interface RunError {
  /** A stable name, such as `guard_failed` or `denied`. */
  kind: string;
  /** The cause, in words. */
  message: string;
}

/** A loop that ended at its bound. */
export interface BoundHit {
  /** The loop's name if it has one, or else `Loop`. */
  name: string;
  /** Its bound. */
  bound: number;
  /** Where it is written. */
  span: Span;
}

/** How a call failed. */
export interface Failure {
  /** The error's kind. If empty, it is `model_failed`, `tool_failed` or `approval_failed`. A tool that may have acted, but whose result can't be had, fails with `invalid_result`. */
  kind?: string | undefined;
  /** The cause, in words. It must hold no key. */
  message?: string | undefined;
  /** Whether the same call may well succeed later. The run decides whether to send it again. */
  retryable?: boolean | undefined;
  /** How long the server asked to be left alone. */
  retryAfterMs?: number | undefined;
  /** Whether the model had begun to answer, so that the call is charged by estimate. */
  partial?: boolean | undefined;
  /** What the provider counted before it failed. */
  usage?: Usage | undefined;
}

/** Something that happened to an action. */
export interface ActionEvent {
  /** What happened. */
  type: EventKind;
  /** The action's name. */
  action: string;
  /** The request's id. */
  id: string;
  /** The argument of a `request`, the value of a `result`, or the error of a `denied` or `failed`. */
  value?: Json;
  /** What a model is sent, on its `commit`. */
  request?: ModelRequest;
  /** What a model call used, at its end. */
  usage?: Usage;
  /** Milliseconds since the run began, leaving pauses out. */
  at: number;
}

/**
 * A `Request` is followed by one of `Handled`, `Denied` and `Commit`, and a `Commit` by one of the rest.
 *
 * - `request`: The program asked for the action.
 * - `handled`: A handler's arm answered for it.
 * - `denied`: A clause or a limit refused it.
 * - `commit`: It was carried out.
 * - `result`: It gave a result.
 * - `failed`: It failed, or was rejected.
 * - `cancelled`: Its result was no longer wanted.
 */
export type EventKind = "request" | "handled" | "denied" | "commit" | "result" | "failed" | "cancelled";

/** ⟨C, E, K, σ, c⟩, and the step that led to it. */
export interface MachineState {
  /** The number of steps taken. */
  steps: number;
  /** The last step. */
  last: Step | null;
  /** The branches, each after its parent. The first is the run itself. */
  branches: Branch[];
  /** σ: the memory regions. */
  store: Json;
  /** c: the cost so far. */
  cost: Cost;
}

/** A transition, in words. */
export interface Step {
  /** Its rule. */
  rule: string;
  /** `τ`, `llm(name)`, `tool(name)`, `mem(name)`, `approve` or `trust`. */
  label: string;
  /** The place in the source. */
  span: Span;
  /** What it added to the cost. */
  cost: Cost;
}

/** One line of control. */
export interface Branch {
  /** Its number, by which a transition names it. */
  id: number;
  /** The branch that forked it, and its place among that fork's branches. */
  parent: [number, number] | null;
  /** C: what it is doing. */
  control: string;
  /** The term that it is at, if it is at one. */
  term: number | null;
  /** Whether it waits for a reply or for its own branches. */
  waiting: boolean;
  /** E: its variables and their values, innermost first. */
  env: [string, string][];
  /** K: its frames, innermost first. A branch that has forked starts with `PairLK` or `PairRK`. */
  frames: Frame[];
  /** The number of outer frames that were left out. */
  hidden: number;
}

/** A continuation frame. */
export interface Frame {
  /** Its name, such as `CompK`. */
  name: string;
  /** The context that it stands for, with `□` for the hole. */
  context: string;
  /** Its loop count, retries or budget left. */
  note: string | null;
  /** The construct that pushed it. */
  term: number;
  /** That construct's place in the source. */
  span: Span;
}

/** The state in which a run stopped. */
export interface Outcome {
  /** How it stopped. */
  status: Status;
  /** The result, when it is done. */
  value?: Json;
  /** The error, when it has failed. */
  error?: RunError;
  /** What it waits for, when it is paused. */
  waiting: Waiting[];
  /** What it has spent. */
  cost: Cost;
  /** The loops that ended at their bound rather than by their test. */
  bounds: BoundHit[];
  /** The `followed_by` clauses that were unmet when their scope was left abruptly. */
  unmet: string[];
  /** The memory regions, to be passed to a later run. */
  store: Json;
}

/**
 * How a run stopped.
 *
 * - `done`: It has a value.
 * - `failed`: It has an error.
 * - `paused`: It can be resumed.
 */
export type Status = "done" | "failed" | "paused";

/** A request that a paused run waits on. */
export interface Waiting {
  /** The id to answer it by. */
  id: string;
  /** Why it waits. */
  reason: WaitReason;
  /** The action: for an approval, the one that the approval is for, where that is known. */
  action: string;
  /** The action's argument, or the value to approve. */
  value: Json;
  /** What left a call in doubt, unless it is that the journal ends there. */
  cause?: string;
}

/**
 * Why a run paused.
 *
 * - `approval`: A person must decide.
 * - `budget`: The next call does not fit the host's budget.
 * - `cancelled`: The run was cancelled, or its journal ends here. Resuming sends the call.
 * - `in_doubt`: An irreversible call may or may not have taken effect.
 */
export type WaitReason = "approval" | "budget" | "cancelled" | "in_doubt";

/** An irreversible call that the old run made and that a fork of it may make again. */
export interface Repeat {
  /** Its id in the old run. */
  id: string;
  /** The tool. */
  action: string;
  /** Its argument. */
  value: Json;
}

/**
 * A request format.
 *
 * - `openai`: OpenAI's Chat Completions, which most other servers also speak.
 * - `responses`: OpenAI's Responses, which its reasoning models need in order to call tools.
 * - `anthropic`: Anthropic's Messages.
 */
export type Api = "openai" | "responses" | "anthropic";

/** Where and how to call a model. */
export interface Endpoint {
  /** The request format. */
  api?: Api | undefined;
  /** The API's root, such as `http://localhost:11434/v1`. By default, the provider's own. */
  baseURL?: string | undefined;
  /** The key, if the server wants one. */
  apiKey?: string | undefined;
  /** The model for agents that name none. */
  model?: string | undefined;
  /** Whether the reply is to be sent as it is written. */
  stream?: boolean | undefined;
  /** Whether schemas go in the prompt, for a server that has no structured output. */
  schemaInPrompt?: boolean | undefined;
  /** How many seconds the server may stay silent. By default, 600. */
  timeout?: number | undefined;
  /** More headers. They replace the usual ones of the same name. */
  headers?: Record<string, string> | undefined;
  /** More fields for the body. `null` removes a usual one. */
  body?: Record<string, Json> | undefined;
}

/**
 * Which redex is contracted next.
 *
 * - `normal`: The leftmost outermost. It finds the normal form whenever there is one.
 * - `applicative`: The leftmost innermost.
 * - `name`: The one at the head, never under a λ or in an argument.
 * - `value`: The leftmost innermost that is not under a λ. A stuck application counts as a value.
 * - `need`: As by name, but the copies of an argument are reduced together.
 */
export type Strategy = "normal" | "applicative" | "name" | "value" | "need";

/**
 * Why reduction stopped.
 *
 * - `normal`: The strategy has no step left. A weak strategy may leave redexes that it never visits.
 * - `cycle`: The term came back to an earlier form, so it would go on forever.
 * - `fuel`: The steps allowed were used up.
 * - `size`: The next step would pass the size limit.
 */
export type ReductionStatus = "normal" | "cycle" | "fuel" | "size";

/**
 * The kinds of step.
 *
 * - `alpha`: Renames the binders that a β-step would make capture.
 * - `beta`: `(λx. M) N` becomes `M` with `N` for `x`.
 * - `eta`: `λx. M x` becomes `M`.
 * - `unfold`: A name or numeral becomes what it stands for.
 */
export type ReductionRule = "alpha" | "beta" | "eta" | "unfold";

/**
 * What a node is to the redex being shown.
 *
 * - `context`: It lies outside the redex.
 * - `binder`: The binder that the step uses up.
 * - `occurrence`: A variable of that binder.
 * - `argument`: The argument, or a name that is about to be unfolded or called.
 * - `redex`: The rest of the redex.
 */
export type RedexPart = "context" | "binder" | "occurrence" | "argument" | "redex";

/**
 * The forms that a derivation is exported in.
 *
 * - `text`: One term a line.
 * - `latex`: An `align*` environment, which needs only the `amsmath` package.
 * - `svg`: A picture that stands alone.
 */
export type Format = "text" | "latex" | "svg";

/** The options of every function here. */
export interface LambdaOptions {
  /** Which redex comes next: `normal` by default. */
  strategy?: Strategy | undefined;
  /** Whether `λx. M x` also reduces, to `M`. */
  eta?: boolean | undefined;
  /** The most steps. */
  fuel?: number | undefined;
  /** The most nodes that the term may grow to, up to 20,000,000. */
  maxSize?: number | undefined;
  /** With `false`, `true`, `succ`, `Y` and the rest are free variables. */
  prelude?: boolean | undefined;
  /** Whether the normal form is shown with names and numerals. */
  fold?: boolean | undefined;
  /** Whether every step is kept. */
  trace?: boolean | undefined;
  /** The form of a derivation: `text` by default. */
  format?: Format | undefined;
  /** Whether steps are written with de Bruijn indices. */
  deBruijn?: boolean | undefined;
}

/** Where reduction got to. */
export interface Reduction {
  /** The last term, with definitions written out. Past the size limit, it is cut short with `…`. */
  term: string;
  /** The term for display: with names and numerals, and cut short if it is huge and unfinished. */
  folded: string;
  /** The β- and η-steps taken. */
  steps: number;
  /** Why it stopped. */
  status: ReductionStatus;
  /** The status in words. */
  reason: string;
  /** Every step, if that was asked for. */
  trace?: TraceLine[];
}

/** A term of a derivation, and the step that leads on from it. The last has no step. */
export interface TraceLine {
  /** The term. */
  term: string;
  /** The same text, cut into the parts of the redex. */
  spans: [string, RedexPart][];
  /** The kind of step. */
  rule: ReductionRule | null;
  /** One sentence, with terms in backticks. */
  explanation: string | null;
}

/** A derivation, written out. */
export interface Derived {
  /** The text, LaTeX or SVG. */
  text: string;
  /** Why it stopped. */
  status: ReductionStatus;
  /** The status in words. */
  reason: string;
}

/** What a program may ask of its host. */
export interface Needs {
  /** The agents that may reach the host. */
  agents: string[];
  /** The tools that may reach the host. */
  tools: string[];
  /** The secrets. */
  secrets: string[];
  /** The agents and tools that are declared, but never reach the host. */
  others: string[];
}
