// A run's events as an async iterator.
import { Channel } from "../channel.js";
import type { Host, Outcome, RunEvent } from "./types.js";

/** The events of a run that has started. They can be read once. */
export interface RunStream<Value> extends AsyncIterable<RunEvent> {
  /** How the run stops. */
  readonly outcome: Promise<Outcome<Value>>;
}

/** Starts a run with `start`, under options that pass its events to the stream. */
export function stream<Options extends Host<object>, Value>(
  options: Options,
  start: (options: Options) => Promise<Outcome<Value>>,
): RunStream<Value> {
  const [controller, channel] = [new AbortController(), new Channel<RunEvent>()];
  // `AbortSignal.any` would leave something on a long-lived signal for each run.
  const { signal, onEvent } = options;
  const abort = () => controller.abort(signal?.reason);
  if (signal?.aborted) abort();
  signal?.addEventListener("abort", abort);

  const outcome = start({
    ...options,
    signal: controller.signal,
    onEvent(event: RunEvent) {
      channel.push(event);
      return onEvent?.(event);
    },
  });
  const end = () => {
    signal?.removeEventListener("abort", abort);
    channel.close();
  };
  outcome.then(end, end);

  async function* events() {
    try {
      yield* channel;
    } finally {
      abort();
    }
    await outcome;
  }
  const iterator = events();
  return { outcome, [Symbol.asyncIterator]: () => iterator };
}
