// `redexa/temporal/workflow`: any program as a Temporal workflow. The run makes every decision here,
// as it does anywhere else, and its calls are activities.
import {
  ApplicationFailure,
  CancellationScope,
  condition,
  defineQuery,
  defineUpdate,
  isCancellation,
  proxyActivities,
  setHandler,
  workflowInfo,
} from "@temporalio/workflow";
import { attempt, fromJson, toJson } from "../boundary.js";
import { messageOf, RedexaError } from "../error.js";
import { type Model, ModelError } from "../model.js";
import { compile } from "../program.js";
import { newRunId } from "../run/engine.js";
import { settingsJson } from "../run/options.js";
import { resume } from "../run/resume.js";
import type { Host, Outcome, Tool } from "../run/types.js";
import type { Store } from "../stores/store.js";
import { Poll, replayJournal, resumeJournal } from "../wasm.js";
import {
  type Activities,
  type Answers,
  type Job,
  type ReplyJson,
  type Result,
  type Status,
  unsendable,
} from "./protocol.js";

/** Temporal ends a workflow at 51,200 events or 50 MB. The calls in flight need some of that room. */
const MAX_HISTORY = { events: 50_000, bytes: 40_000_000 };
/** The characters in a page of the journal, each of which takes at most 6 bytes of a payload. */
const PAGE = 300_000;

/** Runs a program to its end, waiting through each pause for the update `answer`. */
export async function redexa(job: Job): Promise<Result> {
  const { source, input, heartbeatTimeout = 30, ...settings } = job;
  const journal = new Journal();
  let stopped: Outcome | undefined;
  let given: Answers[] = [];
  const answers = () => Object.assign({}, ...given.map((one) => one.answers));

  function status(): Status {
    const { cost, waiting = [] } = stopped ?? journal.peek() ?? {};
    const answered = answers();
    const open = waiting.filter(
      ({ id, reason }) => !(id in answered) && (stopped || reason === "approval"),
    );
    return {
      status:
        stopped && (stopped.status !== "paused" || given.length === 0) ? stopped.status : "running",
      waiting: open,
      cost,
    };
  }

  function validator(update: Answers) {
    const ids = status().waiting.map(({ id }) => id);
    const unknown = Object.keys(update.answers ?? {}).find((id) => !ids.includes(id));
    if (unknown !== undefined)
      throw new Error(
        `request \`${unknown}\` is not waiting; the run waits on [${ids.join(", ")}]`,
      );
    const [budget, json] = [settingsJson({ budget: update.budget }), toJson(update.answers ?? {})];
    attempt(() => resumeJournal(journal.text, budget, json, "{}", Date.now())).free();
  }

  setHandler(defineQuery<Status>("status"), status);
  setHandler(defineQuery<string, [number]>("journal"), (from) =>
    journal.text.slice(from, from + PAGE),
  );
  setHandler(defineUpdate<void, [Answers]>("answer"), (update) => void given.push(update), {
    validator,
  });

  try {
    const { host, ended } = await activityHost(heartbeatTimeout);
    let running = compile(source).run(input, { ...settings, ...host, journal });
    for (;;) {
      const outcome = await Promise.race([running, ended]);
      stopped = outcome;
      if (outcome.status !== "paused") return result(outcome);
      await condition(() => given.length > 0);
      // An approval that was answered early may since have been cancelled with its branch.
      const wanted = Object.entries(answers()).filter(([id]) =>
        outcome.waiting.some((waiting) => waiting.id === id),
      );
      const budget = given.some((one) => one.budget)
        ? Object.assign({}, ...given.map((one) => one.budget))
        : undefined;
      running = resume(journal, {
        ...host,
        budget,
        answers: Object.fromEntries(wanted) as Answers["answers"],
      });
      [stopped, given] = [undefined, []];
    }
  } catch (error) {
    // Any other error would have Temporal try the same task for ever.
    throw error instanceof RedexaError
      ? ApplicationFailure.nonRetryable(error.message, error.kind)
      : error;
  }
}

function result(outcome: Outcome): Result {
  const { status, value, error, waiting, cost, bounds, unmet, store } = outcome;
  const result = { status, value, error, waiting, cost, bounds, unmet, store };
  const problem = unsendable("the outcome", result);
  if (problem)
    throw ApplicationFailure.nonRetryable(
      `${problem}; replay the run's journal to get it`,
      "temporal_limit",
    );
  return result;
}

/** A host whose calls are activities. `ended` rejects if the workflow is cancelled or meets a limit. */
async function activityHost(
  heartbeatSeconds: number,
): Promise<{ host: Host; ended: Promise<never> }> {
  const common = {
    startToCloseTimeout: "1 day",
    heartbeatTimeout: heartbeatSeconds * 1000,
  } as const;
  const again = proxyActivities<Activities>(common);
  const once = proxyActivities<Activities>({ ...common, retry: { maximumAttempts: 1 } });
  const root = CancellationScope.current();
  let end!: (error: unknown) => void;
  const ended = new Promise<never>((_, reject) => {
    end = reject;
  });
  ended.catch(() => {});
  root.cancelRequested.catch(end);

  /** Calls an activity. A call that the workflow gives up on never settles, so no false reply is recorded. */
  async function call(job: unknown, signal: AbortSignal, activity: () => Promise<ReplyJson>) {
    const { historyLength, historySize } = workflowInfo();
    const isFull = historyLength > MAX_HISTORY.events || historySize > MAX_HISTORY.bytes;
    const problem = isFull
      ? "the run is near Temporal's limit on a history, of 51,200 events or 50 MB"
      : unsendable("a request", job);
    if (problem) {
      end(
        ApplicationFailure.nonRetryable(
          `${problem}; its journal can be resumed elsewhere`,
          "temporal_limit",
        ),
      );
      return ended.catch(never);
    }
    const scope = new CancellationScope({ cancellable: true, parent: root });
    signal.addEventListener("abort", () => scope.cancel());
    const reply = await scope.run(activity).catch((error) => {
      if (isCancellation(error)) return never();
      // Only an irreversible call is not tried again, and this kind leaves it in doubt.
      throw new ModelError(`its worker was lost: ${messageOf(error.cause ?? error)}`, {
        kind: "invalid_result",
      });
    });
    const { failed, model, value } = fromJson<{
      failed?: { message: string; retryAfterMs?: number };
      model?: unknown;
      value?: unknown;
    }>(reply);
    if (!failed) return model ?? value;
    const { message, retryAfterMs, ...details } = failed;
    throw new ModelError(message, { ...details, retryAfter: retryAfterMs && retryAfterMs / 1000 });
  }

  const worker = await again.redexaHost();
  // No model or input can guess the mark, so none can pass its own text off as a secret.
  const secretMark = `secret:${newRunId()}:`;
  const model = ((request, { signal }) =>
    call(request, signal, () => again.redexaModel(request))) as Model;
  const tool =
    (name: string): Tool<never, unknown> =>
    (argument, { id, idempotencyKey, repeatable, signal }) => {
      const job = { name, argument, id, idempotencyKey, repeatable, secretMark };
      return call(job, signal, () => (repeatable ? again : once).redexaTool(job));
    };
  const host = {
    model: worker.hasModel ? Object.assign(model, { modelId: worker.modelId }) : undefined,
    tools: Object.fromEntries(worker.tools.map((name) => [name, tool(name)])),
    secrets: Object.fromEntries(worker.secrets.map((name) => [name, secretMark + name])),
  };
  return { host: host as Host, ended };
}

function never(): Promise<never> {
  return new Promise(() => {});
}

/** The journal, in the workflow's memory. Temporal's history is what makes it durable. */
class Journal implements Store {
  text = "";

  read = async () => this.text;

  acquire = async () => ({
    append: (lines: string) => {
      this.text += lines;
    },
    replace: (text: string) => {
      this.text = text;
    },
    release() {},
  });

  /** The run as far as it has come. */
  peek(): Outcome | undefined {
    if (this.text === "") return undefined;
    const run = attempt(() => replayJournal(this.text));
    while (run.poll() !== Poll.Stopped);
    const outcome = fromJson<Outcome>(run.outcome());
    run.free();
    return outcome;
  }
}
