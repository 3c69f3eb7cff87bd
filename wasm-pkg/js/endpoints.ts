// Models behind HTTP endpoints. The formats and the call itself are in Rust, as the playground's are.
import { argumentJson, attempt, fromJson } from "./boundary.js";
import { Channel } from "./channel.js";
import { misuse } from "./error.js";
import {
  type Delta,
  type ModelContext,
  ModelError,
  type ModelReply,
  type ModelRequest,
} from "./model.js";
import { checkOptions, optionKinds } from "./options.js";
import type { Api, Endpoint, Failure } from "./shapes.js";
import * as wasm from "./wasm.js";

/** Where and how to call a model. */
export interface EndpointOptions
  extends Omit<Endpoint, "api" | "baseURL" | "apiKey" | "stream" | "headers"> {
  /**
   * The API's root, such as `http://localhost:11434/v1`. By default it is `OPENAI_BASE_URL` or
   * `ANTHROPIC_BASE_URL`, and else the provider's own.
   */
  baseURL?: string | URL | undefined;
  /** The key. Only without a `baseURL` does it default to `OPENAI_API_KEY` or `ANTHROPIC_API_KEY`. */
  apiKey?: string | undefined;
  /** Whether replies are streamed. By default they are when the run has a listener for events. */
  stream?: boolean | undefined;
  /** More headers. They replace the usual ones of the same name. */
  headers?: Record<string, string | undefined> | undefined;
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
  return endpoint("openai", "OPENAI", options);
}

/** A model behind OpenAI's Responses, which its reasoning models need in order to call tools. */
export function openaiResponses(options: EndpointOptions = {}): EndpointModel {
  return endpoint("responses", "OPENAI", options);
}

/** A model behind Anthropic's Messages. */
export function anthropic(options: EndpointOptions = {}): EndpointModel {
  return endpoint("anthropic", "ANTHROPIC", options);
}

const OPTIONS = optionKinds<EndpointOptions>({
  baseURL: "any",
  apiKey: "string",
  model: "string",
  stream: "boolean",
  schemaInPrompt: "boolean",
  timeout: "number",
  headers: "record",
  body: "record",
  fetch: "function",
});

function endpoint(api: Api, provider: string, options: EndpointOptions): EndpointModel {
  checkEndpointOptions(options);
  const { fetch, stream, ...settings } = options;
  // The provider's variables go together, so its key never goes to a server that is named elsewhere,
  // and the key of a proxy that they name never goes to the provider.
  if (settings.baseURL === undefined) {
    settings.baseURL = globalThis.process?.env?.[`${provider}_BASE_URL`];
    settings.apiKey ??= globalThis.process?.env?.[`${provider}_API_KEY`];
  }
  const whole = argumentJson("endpoint", { ...settings, api, stream: false });
  const streamed = argumentJson("endpoint", { ...settings, api, stream: true });
  attempt(() => wasm.checkEndpoint(whole));

  const model: EndpointModel = async (request, context = {}) => {
    const json = (stream ?? context.onDelta) ? streamed : whole;
    const answer = await send(json, argumentJson("request", request), fetch, context);
    const { Ok: reply, Err: failure } = fromJson<{ Ok?: ModelReply; Err: Failure }>(answer);
    if (reply) return reply;
    const { message = "", retryAfterMs, ...details } = failure;
    const wait = retryAfterMs === undefined ? {} : { retryAfter: Number(retryAfterMs) / 1000 };
    throw new ModelError(message, { ...details, ...wait });
  };
  if (settings.model) model.modelId = settings.model;
  return model;
}

async function send(
  endpoint: string,
  request: string,
  fetch: EndpointOptions["fetch"],
  { signal, onDelta }: Partial<ModelContext>,
): Promise<string> {
  signal?.throwIfAborted();
  const [controller, deltas] = [new AbortController(), new Channel<Delta>()];
  const abort = () => controller.abort();
  const listener = onDelta && ((kind: keyof Delta, text: string) => deltas.push({ [kind]: text }));
  signal?.addEventListener("abort", abort);
  try {
    const call = attempt(() => wasm.callEndpoint(endpoint, request, controller, fetch, listener));
    if (onDelta) {
      call.then(deltas.close, deltas.close);
      for await (const delta of deltas) onDelta(delta);
    }
    const answer: string = await call;
    signal?.throwIfAborted();
    return answer;
  } finally {
    signal?.removeEventListener("abort", abort);
    abort();
  }
}

function checkEndpointOptions(options: EndpointOptions) {
  checkOptions(options, OPTIONS);
  const { baseURL = "", headers = {} } = options;
  if (typeof baseURL !== "string" && !(baseURL instanceof URL)) {
    throw misuse("`baseURL` must be a string");
  }
  // It may come from a variable that is not set, with a key that is not the provider's.
  if (options.baseURL !== undefined && String(baseURL).trim() === "") {
    throw misuse("`baseURL` is empty; leave it out to call the provider's own API");
  }
  for (const [name, value = ""] of Object.entries(headers)) {
    if (typeof value !== "string") throw misuse(`the header \`${name}\` must be a string`);
  }
}
