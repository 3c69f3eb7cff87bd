// OpenTelemetry spans, by the GenAI semantic conventions.
import { misuse } from "../error.js";
import type { Model, ModelError } from "../model.js";
import { checkOptions, optionKinds } from "../options.js";
import { toolNamed } from "../run/options.js";
import type { Host, Tool } from "../run/types.js";

type Attributes = Record<string, string | number | string[] | undefined>;

interface Span {
  setAttributes(attributes: Attributes): unknown;
  setStatus(status: { code: number }): unknown;
  end(): void;
}

/** A `Tracer` of `@opentelemetry/api`. */
export interface Tracer {
  /** Calls a function inside a new span. */
  startActiveSpan<T>(
    name: string,
    options: { kind: number; attributes: Attributes },
    within: (span: Span) => T,
  ): T;
}

/** What spans say. */
export interface TraceOptions {
  /** The value of `gen_ai.provider.name`, such as `openai`. */
  provider: string;
  /** Records prompts and replies. A tool's argument and result may hold secrets, so never are. */
  recordMessages?: boolean;
}

const OPTIONS = optionKinds<TraceOptions>({ provider: "string", recordMessages: "boolean" });

// The values of the API's `SpanKind` and `SpanStatusCode`.
const [INTERNAL, CLIENT, ERROR] = [0, 2, 2];

/** A run's options, with a span around each call of its model and its tools. */
export function traced<Options extends Host<object>>(
  tracer: Tracer,
  options: Options,
  settings: TraceOptions,
): Options {
  checkOptions(settings ?? {}, OPTIONS);
  if (!settings?.provider) throw misuse('spans need a `provider`, as in `{ provider: "openai" }`');
  const { model, tools } = options;
  const tracedTools = new Proxy(
    {},
    {
      ownKeys: () => Reflect.ownKeys(tools ?? {}),
      get(_, name: string) {
        const tool = toolNamed(options, name);
        if (!tool) return undefined;
        return ((argument, context) => {
          const attributes = { "gen_ai.tool.name": name, "gen_ai.tool.call.id": context.id };
          return inSpan(
            tracer,
            "execute_tool",
            name,
            INTERNAL,
            attributes,
            context.signal,
            async () => tool.call(tools, argument, context),
          );
        }) satisfies Tool<unknown, unknown>;
      },
    },
  );
  return {
    ...options,
    model: model && tracedModel(tracer, model, settings),
    tools: tools && tracedTools,
  };
}

function tracedModel(
  tracer: Tracer,
  model: Model,
  { provider, recordMessages }: TraceOptions,
): Model {
  const recorded = (messages: { role: string; content?: string | undefined }[]) => {
    const inParts = messages.map(({ role, content }) => ({
      role,
      parts: [{ type: "text", content }],
    }));
    return recordMessages ? JSON.stringify(inParts) : undefined;
  };
  const call: Model = (request, context) => {
    const name = request.model ?? model.modelId;
    const attributes = {
      "gen_ai.provider.name": provider,
      "gen_ai.agent.name": request.agent,
      "gen_ai.request.model": name,
      "gen_ai.request.max_tokens": request.maxTokens,
      "gen_ai.request.temperature": request.temperature,
      "gen_ai.input.messages": recorded(request.messages),
    };
    return inSpan(tracer, "chat", name, CLIENT, attributes, context.signal, async (span) => {
      const reply = await model(request, context);
      const { text, usage, stop, toolCalls } =
        typeof reply === "string" ? { text: reply } : (reply ?? {});
      const normal = toolCalls?.length ? "tool_call" : "stop";
      span.setAttributes({
        "gen_ai.response.finish_reasons": [
          stop ? { truncated: "length", refused: "content_filter" }[stop] : normal,
        ],
        "gen_ai.usage.input_tokens": usage?.inputTokens,
        "gen_ai.usage.output_tokens": usage?.outputTokens,
        "gen_ai.usage.cache_read.input_tokens": usage?.cachedTokens,
        "gen_ai.usage.reasoning.output_tokens": usage?.reasoningTokens,
        "gen_ai.output.messages": recorded([{ role: "assistant", content: text }]),
      });
      return reply;
    });
  };
  return Object.assign(call, model);
}

function inSpan<T>(
  tracer: Tracer,
  operation: string,
  subject: string | undefined,
  kind: number,
  more: Attributes,
  signal: AbortSignal,
  work: (span: Span) => Promise<T>,
): Promise<T> {
  const attributes = { "gen_ai.operation.name": operation, ...more };
  return tracer.startActiveSpan(
    subject ? `${operation} ${subject}` : operation,
    { kind, attributes },
    async (span) => {
      let isOpen = true;
      const end = (failure?: string) => {
        if (!isOpen) return;
        isOpen = false;
        signal.removeEventListener("abort", abandon);
        if (failure) {
          span.setAttributes({ "error.type": failure });
          span.setStatus({ code: ERROR });
        }
        span.end();
      };
      // The run has given up on the call, which may go on for ever.
      const abandon = () => end(signal.reason?.name ?? "AbortError");
      signal.addEventListener("abort", abandon);
      try {
        return await work(span);
      } catch (thrown) {
        // An error's message may quote a prompt or a secret, so only its kind is recorded.
        const error = thrown as Partial<ModelError> | null | undefined;
        end(error?.details?.kind ?? error?.name ?? "_OTHER");
        throw thrown;
      } finally {
        end();
      }
    },
  );
}
