// The AI SDK's language models, as Redexa's. The types here are the part of its provider
// specification (v2 to v4) that is used, so that the SDK need not be installed.
import { attempt, fromJson, toJson } from "../boundary.js";
import { messageOf, misuse } from "../error.js";
import {
  type Delta,
  type Json,
  type Message,
  type Model,
  ModelError,
  type ModelReply,
  type ModelRequest,
  type Usage,
} from "../model.js";
import { checkOptions, optionKinds } from "../options.js";
import { outerToolName, schemaInstruction, unwrapAnswer, wrapSchema } from "../wasm.js";

/** A language model from one of the AI SDK's providers. */
export interface AiSdkModel {
  /** `v2`, `v3` or `v4`. */
  readonly specificationVersion: string;
  /** The model's name, by which its calls are priced. */
  readonly modelId: string;
  /** `false` if the provider leaves a schema out of its requests. */
  readonly supportsStructuredOutputs?: boolean;
  /** Makes a call. */
  doGenerate(options: never): PromiseLike<unknown>;
  /** Makes a call, and streams its reply. */
  doStream(options: never): PromiseLike<unknown>;
}

/** What is passed to each call, beside the request. */
export interface AiSdkOptions {
  /** Each provider's own settings, by its name. */
  providerOptions?: Record<string, Record<string, Json>>;
  /** More headers. */
  headers?: Record<string, string>;
}

const OPTIONS = optionKinds<AiSdkOptions>({ providerOptions: "record", headers: "record" });

/** Only the provider knows its key, so any word that could be one is left out of a message. */
const LIKE_A_KEY = /(?<=Bearer )[^"]+|\bsk-[\w-]+|(?<![\w-])(?=[\w-]*\d)[\w-]{20,}/g;

/** A part of a reply, or of its stream. */
interface Part {
  type: string;
  id?: string;
  text?: string;
  delta?: string;
  toolCallId?: string;
  toolName?: string;
  input?: string;
  providerMetadata?: Record<string, Record<string, Json>>;
  error?: unknown;
}

type Count = number | { total?: number; cacheRead?: number; reasoning?: number } | undefined;

interface Result {
  content: Part[];
  finishReason?: string | { unified: string };
  usage?: {
    inputTokens: Count;
    outputTokens: Count;
    cachedInputTokens?: number;
    reasoningTokens?: number;
  };
}

/** A model that calls one of the AI SDK's. It streams when the run has a listener for events. */
export function aiSdk(model: AiSdkModel, options: AiSdkOptions = {}): Model {
  if (!["v2", "v3", "v4"].includes(model?.specificationVersion)) {
    throw misuse(
      'aiSdk() takes a provider\'s model, such as `openai("gpt-4o")`, of specification v2 to v4',
    );
  }
  checkOptions(options, OPTIONS);
  const call: Model = async (request, { signal, onDelta }) => {
    if (request.model !== undefined && request.model !== model.modelId) {
      const problem = `\`${request.agent}\` names the model \`${request.model}\`, but this one is \`${model.modelId}\``;
      throw new ModelError(problem);
    }
    const settings = { ...options, ...callOptions(request, model), abortSignal: signal } as never;
    const result: Result = { content: [] };
    try {
      if (onDelta) await readStream(await model.doStream(settings), result, onDelta);
      else Object.assign(result, await model.doGenerate(settings));
    } catch (error) {
      throw failure(error, result.content.length > 0, model.modelId);
    }
    return reply(request, result);
  };
  return Object.assign(call, { modelId: model.modelId });
}

function callOptions(request: ModelRequest, model: AiSdkModel) {
  const { maxTokens, temperature, schema, tools } = request;
  const wrapped = schema === undefined ? undefined : attempt(() => wrapSchema(toJson(schema)));
  const messages = request.messages.map(({ toolCalls = [], ...message }) => ({
    ...message,
    toolCalls: toolCalls.map((call) => ({ ...call, name: outerName(request, call.name) })),
  }));
  if (wrapped && model.supportsStructuredOutputs === false) {
    const own = messages[0]?.role === "system" ? `${messages.shift()?.content}\n\n` : "";
    const content = own + attempt(() => schemaInstruction(wrapped));
    messages.unshift({ role: "system", content, toolCalls: [] });
  }
  const calls = messages.flatMap(({ toolCalls }) => toolCalls);
  const names = new Map(calls.map(({ id, name }) => [id, name]));
  return {
    prompt: messages.map((message) => promptMessage(message, names)),
    maxOutputTokens: maxTokens,
    temperature,
    responseFormat: wrapped && { type: "json", name: "answer", schema: forSdk(wrapped) },
    tools: tools?.map(({ name: own, description, parameters }, position) => {
      const name = outerToolName(own, position);
      return {
        type: "function",
        name,
        description: name === own ? description : [own, description ?? []].flat().join(": "),
        inputSchema: forSdk(toJson(parameters)),
      };
    }),
  };
}

/** The name that the provider knows a tool by. */
function outerName({ tools = [] }: ModelRequest, name: string): string {
  const position = tools.findIndex((tool) => tool.name === name);
  return outerToolName(name, position < 0 ? tools.length : position);
}

function promptMessage(message: Message, toolNames: Map<string, string>) {
  const { role, content, toolCalls = [], toolCallId = "", isError, echo } = message;
  if (role === "system") return { role, content };
  if (role === "tool") {
    const output = { type: isError ? "error-text" : "text", value: content };
    return {
      role,
      content: [{ type: "tool-result", toolCallId, toolName: toolNames.get(toolCallId), output }],
    };
  }
  const calls = toolCalls.map((call) => ({
    type: "tool-call",
    toolCallId: call.id,
    toolName: call.name,
    input: parsedArguments(call.arguments),
    providerOptions: call.echo,
  }));
  const text = content === "" && calls.length > 0 ? [] : [{ type: "text", text: content }];
  return { role, content: [...(Array.isArray(echo) ? echo : []), ...text, ...calls] };
}

/** JSON's value, in a form that the SDK can write again: an integer past 2^53 is its digits. */
function forSdk(json: string): object {
  const digits = (_: string, part: unknown) => (typeof part === "bigint" ? `${part}` : part);
  return JSON.parse(JSON.stringify(fromJson(json), digits));
}

/** Providers refuse a history with malformed arguments, so those go as `{}`. */
function parsedArguments(given: unknown): unknown {
  try {
    return forSdk(typeof given === "string" ? given : toJson(given));
  } catch {
    return {};
  }
}

async function readStream(started: unknown, result: Result, onDelta: (delta: Delta) => void) {
  const reader = (started as { stream: ReadableStream<Part & Result> }).stream.getReader();
  const open = new Map<string, Part>();
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    const part = next.value;
    if (part.type === "error") throw part.error;
    if (part.type === "tool-call") result.content.push(part);
    if (part.type === "finish")
      Object.assign(result, { finishReason: part.finishReason, usage: part.usage });
    const type = /^(text|reasoning)-/.exec(part.type)?.[1];
    if (!type) continue;
    const key = `${type} ${part.id}`;
    const whole = open.get(key) ?? { type, text: "" };
    if (!open.has(key)) result.content.push(whole);
    open.set(key, whole);
    whole.text += part.delta ?? "";
    whole.providerMetadata = part.providerMetadata ?? whole.providerMetadata;
    if (part.delta) onDelta({ [type]: part.delta });
  }
}

function reply(request: ModelRequest, { content, finishReason, usage }: Result): ModelReply {
  const { schema, tools = [] } = request;
  const reason = typeof finishReason === "object" ? finishReason.unified : finishReason;
  if (reason === undefined || reason === "error" || reason === "interrupted") {
    throw new ModelError("the reply stopped before its end", {
      partial: true,
      usage: counted(usage),
    });
  }
  const parts = (type: string) => content.filter((part) => part.type === type);
  const [text = "", reasoning] = ["text", "reasoning"].map((type) =>
    parts(type)
      .map((part) => part.text)
      .join(""),
  );
  const toolCalls = parts("tool-call").map(
    ({ toolCallId, toolName = "", input, providerMetadata }) => {
      const tool = tools.find(({ name }, position) => outerToolName(name, position) === toolName);
      return {
        id: toolCallId,
        name: tool?.name ?? toolName,
        arguments: input,
        echo: providerMetadata,
      };
    },
  );
  // Providers want their reasoning back, with its signatures, while the model is using tools.
  const echo = parts("reasoning").map(({ type, text = "", providerMetadata = {} }) => ({
    type,
    text,
    providerOptions: providerMetadata,
  }));
  const isAnswer = toolCalls.length === 0;
  return {
    text:
      isAnswer && schema !== undefined ? attempt(() => unwrapAnswer(toJson(schema), text)) : text,
    toolCalls,
    usage: counted(usage),
    stop: reason === "length" ? "truncated" : reason === "content-filter" ? "refused" : undefined,
    reasoning: reasoning || undefined,
    echo: isAnswer || echo.length === 0 ? undefined : echo,
  };
}

function counted(usage: Result["usage"]): Usage | undefined {
  const parts = (count: Count) => (typeof count === "object" ? count : { total: count });
  const [input, output] = [parts(usage?.inputTokens), parts(usage?.outputTokens)];
  if (input.total === undefined || output.total === undefined) return undefined;
  return {
    inputTokens: input.total,
    outputTokens: output.total,
    cachedTokens: input.cacheRead ?? usage?.cachedInputTokens,
    reasoningTokens: output.reasoning ?? usage?.reasoningTokens,
  };
}

function failure(thrown: unknown, partial: boolean, modelId: string): ModelError {
  type ApiCallError = {
    statusCode?: number;
    isRetryable?: boolean;
    responseHeaders?: Record<string, string>;
  };
  const {
    statusCode: status,
    isRetryable: retryable,
    responseHeaders,
  } = (thrown ?? {}) as ApiCallError;
  const seconds = Number(responseHeaders?.["retry-after"]);
  // Servers quote a key that they refuse, and only the provider knows what to redact.
  if (status === 401 || status === 403)
    return new ModelError(`the provider answered ${status}; check the API key`, {
      kind: "auth",
    });
  const hide = (word: string) => (modelId.includes(word) ? word : "[redacted]");
  return new ModelError(messageOf(thrown).replace(LIKE_A_KEY, hide), {
    retryable,
    partial,
    retryAfter: seconds >= 0 ? seconds : undefined,
  });
}
