// One run inside the wasm module, as the driver sees it.
import { attempt, fromJson, toJson } from "../boundary.js";
import { misuse } from "../error.js";
import type { Json, ModelRequest } from "../model.js";
import { Input, type RunHandle } from "../wasm.js";
import { post } from "./inbox.js";
import { toolNamed } from "./options.js";
import type { Host } from "./types.js";

/** A call that the host must make. */
export type Call = { id: string; name: string; timeout?: number; delay?: number } & (
  | { kind: "model"; request: ModelRequest }
  | { kind: "tool"; value: Json; discards: boolean; repeatable: boolean }
  | { kind: "approval"; value: Json }
);

/** What a program may ask of its host. */
export interface Needs {
  agents: string[];
  tools: string[];
  secrets: string[];
}

type TapeEntry = [pollsBefore: number, input: Input, ticket: number, text: string, now: number];
/** Entries end to end, so that a reply allocates nothing. */
type Tape = TapeEntry[number][];
const TAPE_STRIDE = 5;

/** A run's handle, with what keeps text from crossing into wasm more often than it must. */
export class Engine {
  #id: string | undefined;
  #secrets: string | undefined;
  #polls = 0;
  #tape: Tape | undefined;
  /** The text that crossed last, in either direction. The handle holds the same text. */
  #last: string | undefined;

  /**
   * With `restart`, the handle keeps no journal. The run is deterministic, so one that is wanted
   * is made by feeding the same inputs to the recording handle that `restart` gives.
   */
  constructor(
    readonly handle: RunHandle,
    private readonly templates: ModelRequest[] = [],
    private readonly restart?: (id: string) => RunHandle,
  ) {
    if (restart) this.#tape = [];
  }

  /** The run's id. A new run gets one only when it is first needed. */
  get id(): string {
    this.#id ??= this.restart ? newRunId() : this.handle.id();
    return this.#id;
  }

  /** Takes the host's secrets. If it lacks something which the run may need, the run is freed. */
  admit(host: Host<object>, needs: Needs = fromJson(this.handle.needs())): this {
    try {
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
    return fromJson(this.handle.call());
  }

  /** The request of a call that differs from its agent's last only in the user's message. */
  plainRequest(): ModelRequest {
    const action = this.handle.action();
    this.templates[action] ??= JSON.parse(this.handle.template()) as ModelRequest;
    const template = this.templates[action];
    const system = template.messages[0];
    const content: string = this.handle.userText() ?? this.#last;
    this.#last = content;
    const user = { role: "user", content } as const;
    const request = { ...template };
    request.messages = system ? [{ role: "system", content: system.content }, user] : [user];
    return request;
  }

  /** Gives the run a reply, or another input. Text is a model's answer; other replies are JSON. */
  feed(input: Input, ticket: number, text: string, now: number) {
    this.#tape?.push(this.#polls, input, ticket, text, now);
    if (input === Input.Text) {
      if (text === this.#last) return this.handle.feed(Input.SameText, ticket, 0, now);
      this.#last = text;
    }
    this.handle.feed(input, ticket, post(text), now);
  }

  /** Frees the run, once it has stopped. */
  release() {
    this.handle.free();
  }

  /** A way to get the journal as it now stands, which outlives the handle. */
  journal(): () => string {
    let text = this.restart ? undefined : this.handle.journal();
    return () => {
      text ??= this.#rerun();
      return text;
    };
  }

  #rerun(): string {
    const [handle, tape] = [this.restart?.(this.id) as RunHandle, this.#tape as Tape];
    try {
      if (this.#secrets) handle.setSecrets(this.#secrets);
      let polls = 0;
      for (let at = 0; at < tape.length; at += TAPE_STRIDE) {
        const [before, input, ticket, text, now] = tape.slice(at, at + TAPE_STRIDE) as TapeEntry;
        for (; polls < before; polls++) handle.poll();
        handle.feed(input, ticket, post(text), now);
      }
      for (; polls < this.#polls; polls++) handle.poll();
      this.#tape = undefined;
      return handle.journal();
    } finally {
      handle.free();
    }
  }
}

/** 128 random bits. `crypto.randomUUID` would not do, since a page without HTTPS lacks it. */
export function newRunId(): string {
  const words = Array.from(crypto.getRandomValues(new Uint32Array(4)));
  return words.map((word) => word.toString(16).padStart(8, "0")).join("");
}
