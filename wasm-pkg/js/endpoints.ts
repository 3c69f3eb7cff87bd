// Models behind HTTP endpoints. The formats and the call itself are in Rust, as the playground's are.
import { attempt, toJson } from "./boundary.js";
import { RedexaError } from "./error.js";
import {
  type Delta,
  type Json,
  type ModelContext,
  ModelError,
  type ModelReply,
  type ModelRequest,
} from "./model.js";
import * as wasm from "./wasm.js";

/** Where and how to call a model. */
export interface EndpointOptions {
  /** The API's root, such as `http://localhost:11434/v1`. By default, the provider's own. */
  baseURL?: string | URL | undefined;
  /** The key. Only without a `baseURL` does it default to the provider's environment variable. */
  apiKey?: string | undefined;
  /** The model for agents that name none. */
  model?: string | undefined;
  /** Whether replies are streamed. By default they are when the run has a listener for events. */
  stream?: boolean | undefined;
  /** Puts schemas in the prompt, for a server that has no structured output. */
  schemaInPrompt?: boolean | undefined;
  /** How many seconds the server may stay silent. By default, 600. */
  timeout?: number | undefined;
  /** More headers. They replace the usual ones of the same name. */
  headers?: Record<string, string | undefined> | undefined;
  /** More fields for each request's body. `null` removes a usual one. */
  body?: Record<string, Json> | undefined;
  /** Stands in for the global `fetch`. It must honour `signal` and `redirect`. */
  fetch?: ((url: string, init: RequestInit) => Response | PromiseLike<Response>) | undefined;
}

/** A model behind an endpoint. It can also be called directly, with no run. */
export interface EndpointModel {
  (request: ModelRequest, context?: Partial<ModelContext>): Promise<ModelReply>;
  /** The model for agents that name none, by which a run prices their calls. */
  modelId?: string;
}

/** A model behind OpenAI's Chat Completions, or a server that speaks it: Ollama, vLLM, OpenRouter… */
export function openai(options: EndpointOptions = {}): EndpointModel {
  return endpoint("openai", "OPENAI_API_KEY", options);
}

/** A model behind OpenAI's Responses, which its reasoning models need in order to call tools. */
export function openaiResponses(options: EndpointOptions = {}): EndpointModel {
  return endpoint("responses", "OPENAI_API_KEY", options);
}

/** A model behind Anthropic's Messages. */
export function anthropic(options: EndpointOptions = {}): EndpointModel {
  return endpoint("anthropic", "ANTHROPIC_API_KEY", options);
}

const OPTION_TYPES: Record<keyof EndpointOptions, string> = {
  baseURL: "string",
  apiKey: "string",
  model: "string",
  stream: "boolean",
  schemaInPrompt: "boolean",
  timeout: "number",
  headers: "object",
  body: "object",
  fetch: "function",
};

function endpoint(api: string, keyVariable: string, options: EndpointOptions): EndpointModel {
  const { fetch, stream, ...settings } = checked(api, options);
  // A key from the environment is the provider's, so it never goes to another server.
  if (settings.baseURL === undefined) settings.apiKey ??= globalThis.process?.env?.[keyVariable];
  const whole = toJson({ ...settings, api, stream: false });
  const streamed = toJson({ ...settings, api, stream: true });
  attempt(() => wasm.checkEndpoint(whole));

  const model: EndpointModel = async (request, { signal, onDelta } = {}) => {
    signal?.throwIfAborted();
    const controller = new AbortController();
    const abort = () => controller.abort();
    const listener = onDelta && ((delta: string) => onDelta(JSON.parse(delta) as Delta));
    const json = (stream ?? onDelta) ? streamed : whole;
    const call = attempt(() =>
      wasm.callEndpoint(json, toJson(request), controller, fetch, listener),
    );
    signal?.addEventListener("abort", abort);
    const answer: string = await call.finally(() => signal?.removeEventListener("abort", abort));
    signal?.throwIfAborted();
    const { Ok: reply, Err: failure } = JSON.parse(answer);
    if (reply) return reply;
    const { message, retryAfterMs, ...details } = failure;
    if (retryAfterMs !== undefined) details.retryAfter = retryAfterMs / 1000;
    throw new ModelError(message, details);
  };
  if (settings.model) model.modelId = settings.model;
  return model;
}

/** The options, with a URL as text. No message quotes a value, since it could be the key. */
function checked(api: string, options: EndpointOptions): EndpointOptions {
  const refuse = (problem: string) => new RedexaError("usage", `${api}(): ${problem}`);
  if (typeof options !== "object" || options === null)
    throw refuse("expected an object of options");
  const { baseURL, headers } = options;
  const plain = { ...options, baseURL: baseURL instanceof URL ? baseURL.href : baseURL };
  for (const [name, value] of Object.entries(plain)) {
    if (!Object.hasOwn(OPTION_TYPES, name)) {
      throw refuse(`no option \`${name}\`; choose from ${Object.keys(OPTION_TYPES).join(", ")}`);
    }
    const type = OPTION_TYPES[name as keyof EndpointOptions];
    const isPlain = type !== "object" || (value !== null && !(Symbol.iterator in Object(value)));
    if (value !== undefined && !(typeof value === type && isPlain)) {
      throw refuse(`\`${name}\` must be a ${type === "object" ? "plain object" : type}`);
    }
  }
  for (const [name, value] of Object.entries(headers ?? {})) {
    if (value !== undefined && typeof value !== "string") {
      throw refuse(`the header \`${name}\` must be a string`);
    }
  }
  return plain;
}
