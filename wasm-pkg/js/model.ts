// What a model is to a run: a function from a request to a reply.
import type * as shapes from "./shapes.js";

export type { Json, ToolSpec, Usage } from "./shapes.js";

/** A model. It fails by throwing, and a `ModelError` says whether to try again. */
export interface Model {
  (
    request: ModelRequest,
    context: ModelContext,
  ): string | ModelReply | PromiseLike<string | ModelReply>;
  /** The model that answers agents which name none. The run prices their calls by it. */
  modelId?: string | undefined;
  /** @internal The agents that a mock has replies for, so that a run can find a misspelt one. */
  scripted?: ReadonlySet<string> | undefined;
}

/** One call to a model. It is plain data. */
export interface ModelRequest extends shapes.Profile {
  /** The conversation so far. */
  messages: Message[];
}

/** One message of a conversation. */
export interface Message extends Omit<shapes.Message, "toolCalls"> {
  /** The calls that an assistant's message makes. By now each has an id. */
  toolCalls?: (shapes.ToolCall & { id: string })[];
}

/** A model's request to call a tool. */
export interface ToolCall extends Omit<shapes.ToolCall, "arguments"> {
  /** An object, or its JSON text, which may be malformed. */
  arguments: unknown;
}

/** A model's reply. */
export interface ModelReply extends Omit<shapes.ModelReply, "toolCalls"> {
  /** The tools that it asks for. */
  toolCalls?: ToolCall[] | undefined;
}

/** What a model or a tool is given beside its request. */
export interface CallContext {
  /** Aborted when the call times out, or is no longer wanted. */
  readonly signal: AbortSignal;
}

/** A piece of a reply, as it arrives. */
export interface Delta {
  /** More of the answer. */
  text?: string;
  /** More of the reasoning. */
  reasoning?: string;
}

/** What a model is given beside its request. */
export interface ModelContext extends CallContext {
  /** Present when the host listens to events. Each piece becomes a `delta` event. */
  readonly onDelta?: (delta: Delta) => void;
}

/** What is known of a failed call, beside its message. */
export interface FailureDetails extends Omit<shapes.Failure, "message" | "retryAfterMs"> {
  /** The seconds that the provider asked for before another try. */
  retryAfter?: number | undefined;
}

/** A model call that failed. Its message is recorded, so it must hold no key. */
export class ModelError extends Error {
  override name = "ModelError";

  constructor(
    message: string,
    /** What the run needs in order to retry the call, and to charge for it. */
    readonly details: FailureDetails = {},
  ) {
    super(message);
  }
}
