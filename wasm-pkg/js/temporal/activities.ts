// The activities. Keys and secrets live here, and never reach the workflow.
import { Context } from "@temporalio/activity";
import { attempt, toJson } from "../boundary.js";
import { type Json, type Model, ModelError } from "../model.js";
import { failed, modelReply, toolReply } from "../run/calls.js";
import { toolNamed } from "../run/options.js";
import type { Host } from "../run/types.js";
import { redactReply } from "../wasm.js";
import { type Activities, type ReplyJson, unsendable } from "./protocol.js";

/** The activities of a worker that makes calls with this model, these tools and these secrets. */
export function activities(host: Pick<Host<object>, "model" | "tools" | "secrets">): Activities {
  const { model, tools = {}, secrets = {} } = host;
  const secretsJson = toJson(Object.entries(secrets));

  /** A failure is a reply too, so that the run decides what follows, and Temporal only retries lost calls. */
  async function perform(call: (signal: AbortSignal) => Promise<ReplyJson>): Promise<ReplyJson> {
    const context = Context.current();
    const beat = setInterval(
      () => context.heartbeat(),
      (context.info.heartbeatTimeoutMs ?? 30_000) / 4,
    );
    const reply = await call(context.cancellationSignal).catch((thrown) => {
      return context.cancellationSignal.aborted ? undefined : failed(thrown);
    });
    clearInterval(beat);
    if (reply === undefined) return context.cancelled;
    const problem = unsendable("its reply", reply);
    if (problem) return failed(new ModelError(problem, { kind: "invalid_result", partial: true }));
    return attempt(() => redactReply(secretsJson, reply));
  }

  return {
    async redexaHost() {
      const names = [tools, Object.getPrototypeOf(tools) ?? {}].flatMap(Object.getOwnPropertyNames);
      const supplied = names.filter((name) => name !== "constructor" && toolNamed(host, name));
      return {
        hasModel: Boolean(model),
        modelId: model?.modelId,
        tools: supplied,
        secrets: Object.keys(secrets),
      };
    },

    redexaModel: (request) =>
      perform(async (signal) => {
        const reply = await (model as Model)(request, { signal });
        return modelReply(typeof reply === "string" ? { text: reply } : reply);
      }),

    redexaTool: ({ name, argument, secretMark, ...context }) =>
      perform(async (signal) => {
        const tool = toolNamed(host, name);
        if (!tool) throw new Error("this worker does not have the tool");
        const reveal = (_: string, value: Json) =>
          typeof value === "string" && value.startsWith(secretMark)
            ? secrets[value.slice(secretMark.length)]
            : value;
        return toolReply(
          await tool.call(tools, JSON.parse(toJson(argument), reveal), { ...context, signal }),
        );
      }),
  };
}
