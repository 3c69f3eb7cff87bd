// What a model is to a run: a function from a request to a reply.

/** Any JSON value. */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** A model. It fails by throwing, and a `ModelError` says whether to try again. */
export interface Model {
  (
    request: ModelRequest,
    context: ModelContext,
  ): string | ModelReply | PromiseLike<string | ModelReply>;
  /** The model that answers agents which name none. The run prices their calls by it. */
  modelId?: string | undefined;
}

/** One call to a model. It is plain data. */
export interface ModelRequest {
  /** The agent's name. */
  agent: string;
  messages: Message[];
  /** The model that the agent names. Without one, the host chooses. */
  model?: string;
  maxTokens: number;
  temperature?: number;
  /** The JSON Schema of the answer, unless it is plain text. It need not describe an object. */
  schema?: Json;
  /** The labels that a classifier chooses from. Its system prompt already lists them. */
  labels?: string[];
  tools?: ToolSpec[];
  /** The most turns that an agent with tools gets, if that is more than one. */
  maxSteps?: number;
}

/** One message of a conversation. */
export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  content: string;
  /** The calls that an assistant's message makes. */
  toolCalls?: (ToolCall & { id: string })[];
  /** The call that a tool's message answers. */
  toolCallId?: string;
  /** Whether a tool's message reports a failure. */
  isError?: boolean;
  /** The `echo` of the reply that this message was. */
  echo?: Json;
}

/** A tool, as a model is told of it. */
export interface ToolSpec {
  name: string;
  description?: string;
  /** The JSON Schema of an object. An argument of another type is its one field, `input`. */
  parameters: Json;
}

/** A model's request to call a tool. */
export interface ToolCall {
  /** The provider's id for the call. Without one, the run makes one up. */
  id?: string;
  name: string;
  /** An object, or its JSON text, which may be malformed. */
  arguments: unknown;
  /** What the provider wants sent back with this call. */
  echo?: Json;
}

/** A model's reply. */
export interface ModelReply {
  text?: string;
  toolCalls?: ToolCall[];
  /** What the provider counted. Without it, the run estimates. */
  usage?: Usage;
  /** Why it ended, unless it ended normally. */
  stop?: "truncated" | "refused";
  reasoning?: string;
  /** What the provider wants sent back with this turn, such as signed thinking blocks. */
  echo?: Json;
}

/** The tokens of one call. */
export interface Usage {
  /** All the input, cached or not. */
  inputTokens: number;
  /** All the output, reasoning included. */
  outputTokens: number;
  cachedTokens?: number;
  reasoningTokens?: number;
}

/** What a model or a tool is given beside its request. */
export interface CallContext {
  /** Aborted when the call times out, or is no longer wanted. */
  readonly signal: AbortSignal;
}

/** A piece of a reply, as it arrives. */
export interface Delta {
  text?: string;
  reasoning?: string;
}

/** What a model is given beside its request. */
export interface ModelContext extends CallContext {
  /** Present when the host listens to events. Each piece becomes a `delta` event. */
  readonly onDelta?: (delta: Delta) => void;
}

/** What is known of a failed call, beside its message. */
export interface FailureDetails {
  /** A word for the cause, which becomes the `kind` of the outcome's error. */
  kind?: string;
  /** Whether the same request might succeed later. The run does the waiting and the retrying. */
  retryable?: boolean;
  /** The seconds that the provider asked for before another try. */
  retryAfter?: number;
  /** Whether the model had begun to answer, so that the call is charged by estimate. */
  partial?: boolean;
  /** What the provider counted before it failed. */
  usage?: Usage;
}

/** A model call that failed. Its message is recorded, so it must hold no key. */
export class ModelError extends Error {
  override name = "ModelError";

  constructor(
    message: string,
    readonly details: FailureDetails = {},
  ) {
    super(message);
  }
}
