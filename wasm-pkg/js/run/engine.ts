// One run inside the wasm module, as the driver sees it.
import { attempt, fromJson, toJson } from "../boundary.js";
import { misuse } from "../error.js";
import type { Json, Message, ModelRequest } from "../model.js";
import type { Cost, Needs } from "../shapes.js";
import { Form, Input, type RunHandle } from "../wasm.js";
import { post } from "./inbox.js";
import { toolNamed } from "./options.js";
import { copy, fill } from "./request.js";
import { checkSpelling } from "./spelling.js";
import type { Host, Outcome } from "./types.js";

/** What is the same for each call of a tool. */
export interface ToolTraits {
  name: string;
  discards: boolean;
  repeatable: boolean;
  readonly: boolean;
}

/** A call that the host must make, with what a model is asked in some form. */
type CallOf<Asked> = { id: string; name: string; timeout?: number; delay?: number } & (
  | ({ kind: "model" } & Asked)
  | ({ kind: "tool"; value: Json } & ToolTraits)
  | { kind: "approval"; value: Json }
);

/** A call as it crosses. A number stands for that message of the last request. */
type Described = CallOf<{ messages: (Message | number)[] }>;

/** A call that the host must make. */
export type Call = CallOf<{ request: ModelRequest }>;

/** What plain calls have in common, by action. A program's runs share it. */
export type Templates = (ModelRequest | ToolTraits)[];

/** The inputs of a run, newest first. An array would leave a suspended run holding its spare room. */
interface Tape {
  earlier: Tape | undefined;
  /** How many polls came before it. */
  polls: number;
  input: Input;
  ticket: number;
  text: string;
  now: number;
}

/** On the tape, in place of an input, it moves a stepper's cursor. */
const SEEK = -1 as Input;

/** In place of a length, it stands for the text that crossed last. */
const SAME_TEXT = -1;

/** A run's handle, with what keeps text from crossing into wasm more often than it must. */
export class Engine {
  #id: string | undefined;
  #secrets: string | undefined;
  #polls = 0;
  #tape: Tape | undefined;
  /** The text that crossed last, in either direction. The handle holds the same text. */
  #last = "";
  readonly #input: string;
  /** The messages of the last request that was described. The host has only copies of them. */
  #described: Message[] | undefined;

  /**
   * With `restart`, the handle keeps no journal. The run is deterministic, so one that is wanted
   * is made by feeding the same inputs to the recording handle that `restart` gives. An `input`
   * that is text has crossed already.
   */
  constructor(
    public handle: RunHandle,
    input?: unknown,
    private readonly templates: Templates = [],
    private readonly restart?: (id: string) => RunHandle,
  ) {
    this.#input = typeof input === "string" ? input.toWellFormed() : "";
  }

  /** The run's id. A new run gets one only when it is first needed. */
  get id(): string {
    this.#id ??= this.restart ? newRunId() : this.handle.id();
    return this.#id;
  }

  /** Takes the host's secrets. If it lacks something which the run may need, the run is freed. */
  admit(host: Host<object>, needs: Needs = fromJson(this.handle.needs())): this {
    try {
      checkSpelling(host, needs);
      this.#expect(host, needs);
      return this;
    } catch (error) {
      this.handle.free();
      throw error;
    }
  }

  #expect(host: Host<object>, { agents, tools, secrets }: Needs) {
    if (agents.length > 0 && !host.model) {
      const message = `the agent \`${agents[0]}\` needs a model; pass \`model\`, such as \`mock()\``;
      throw Object.assign(misuse(message), { code: "missing_model" });
    }
    if (host.mockTools && !this.handle.mockReply) {
      throw misuse("`mockTools` needs the mock, which is in `redexa` but not in `redexa/slim`");
    }
    if (!host.mockTools && !tools.every((name) => toolNamed(host, name))) {
      const supplied = tools.filter((name) => toolNamed(host, name));
      attempt(() => this.handle.expectTools(toJson(supplied)));
    }
    if (secrets.length > 0) {
      const json = toJson(Object.fromEntries(secrets.map((name) => [name, host.secrets?.[name]])));
      attempt(() => this.handle.setSecrets(json));
      this.#secrets = json;
    }
    if (host.onEvent) this.handle.watch();
  }

  poll() {
    this.#polls += 1;
    return this.handle.poll();
  }

  /** The call that the last poll gave. */
  call(): Call {
    const call = fromJson<Described>(this.handle.call());
    if (call.kind !== "model") return call;
    const before = this.#described as Message[];
    const message = (said: Message | number) => (typeof said === "number" ? before[said] : said);
    this.#described = call.messages.map(message) as Message[];
    return Object.assign(call, { request: fill(this.#template(), copy(this.#described)) });
  }

  /** That call's id. */
  callId(): string {
    const number = this.handle.callNumber();
    return number < 0 ? this.handle.callId() : `${number}`;
  }

  /** The request of a call that differs from its agent's last only in the user's message. */
  plainRequest(): ModelRequest {
    const template = this.#template();
    const system = template.messages[0];
    const user = { role: "user", content: this.offered() as string } as const;
    return fill(template, system ? [{ role: "system", content: system.content }, user] : [user]);
  }

  #template(): ModelRequest {
    const action = this.handle.action();
    if (!this.templates[action]) {
      const [profile, content] = fromJson<[ModelRequest, string?]>(`${this.handle.template()}`);
      const messages: Message[] = typeof content === "string" ? [{ role: "system", content }] : [];
      this.templates[action] = { ...profile, messages };
    }
    return this.templates[action] as ModelRequest;
  }

  /** The tool of a call that differs from that tool's last only in its argument. */
  plainTool(): ToolTraits {
    const action = this.handle.action();
    if (!this.templates[action]) {
      // The rest of the call is this run's, and may hold a secret.
      const { name, discards, repeatable, readonly } = this.call() as ToolTraits;
      this.templates[action] = { name, discards, repeatable, readonly };
    }
    return this.templates[action] as ToolTraits;
  }

  /** The value of a plain call, or of a plain outcome. */
  offered(): Json {
    const form = this.handle.form();
    if (form === Form.Json) return fromJson(this.handle.take());
    if (form === Form.Input) return this.#input;
    if (form === Form.Text) this.#last = this.handle.take();
    return this.#last;
  }

  /** Gives the run a reply, or another input. */
  feed(input: Input, ticket: number, text: string, now: number) {
    this.#record(input, ticket, text, now);
    this.#deliver(input, ticket, text, now);
  }

  /** Moves a stepper's cursor. */
  seek(steps: number) {
    this.#record(SEEK, steps, "", 0);
    this.handle.seek(steps);
  }

  #record(input: Input, ticket: number, text: string, now: number) {
    if (!this.restart) return;
    this.#tape = { earlier: this.#tape, polls: this.#polls, input, ticket, text, now };
  }

  #deliver(input: Input, ticket: number, text: string, now: number) {
    const isText = input === Input.Answer || input === Input.Text;
    const length = isText && text === this.#last ? SAME_TEXT : post(text);
    // Half of a surrogate pair has become U+FFFD on the other side, and that takes more bytes.
    if (isText && length !== SAME_TEXT) {
      this.#last = length === text.length ? text : text.toWellFormed();
    }
    this.handle.feed(input, ticket, length, now);
  }

  /** How the run stopped, less its journal. JSON would cost more than the whole of a short run. */
  outcome(): Omit<Outcome, "journal"> {
    const { handle } = this;
    if (!handle.offerResult()) return fromJson(handle.outcome());
    const usd = handle.spent(4);
    const cost: Cost = {
      calls: handle.spent(0),
      tokens: handle.spent(1),
      inputTokens: handle.spent(2),
      outputTokens: handle.spent(3),
      usd: Number.isNaN(usd) ? null : usd,
      seconds: handle.spent(5),
      estimated: handle.spent(6) > 0,
      overspent: handle.spent(7) > 0,
    };
    const value = this.offered();
    return { status: "done", value, waiting: [], cost, bounds: [], unmet: [], store: {} };
  }

  /** Frees the run, once it has stopped. */
  release() {
    this.handle.free();
  }

  /** A way to get the journal as it now stands, which outlives the handle. */
  journal(): () => string {
    let text = this.restart ? undefined : this.handle.journal();
    return () => {
      if (text !== undefined) return text;
      this.rebuild();
      text = this.handle.journal();
      this.handle.free();
      this.#tape = undefined;
      return text;
    };
  }

  /** Takes a handle that records in place of one that was freed, and brings it to the same state. */
  protected rebuild(isWatched = false) {
    const inputs: Tape[] = [];
    for (let tape = this.#tape; tape; tape = tape.earlier) inputs.push(tape);
    const handle = this.restart?.(this.id) as RunHandle;
    [this.handle, this.#last] = [handle, ""];
    if (this.#secrets) handle.setSecrets(this.#secrets);
    if (isWatched) handle.watch();
    let polls = 0;
    const pollUntil = (count: number) => {
      for (; polls < count; polls++) {
        handle.poll();
        // The listener has had these.
        if (isWatched) handle.events();
      }
    };
    for (const { polls: before, input, ticket, text, now } of inputs.reverse()) {
      pollUntil(before);
      if (input === SEEK) handle.seek(ticket);
      else this.#deliver(input, ticket, text, now);
    }
    pollUntil(this.#polls);
  }
}

/** 128 random bits. `crypto.randomUUID` would not do, since a page without HTTPS lacks it. */
export function newRunId(): string {
  const words = Array.from(crypto.getRandomValues(new Uint32Array(4)));
  return words.map((word) => word.toString(16).padStart(8, "0")).join("");
}
