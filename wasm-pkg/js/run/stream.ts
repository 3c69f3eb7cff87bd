// A run's events as an async iterator.
import type { Host, Outcome, RunEvent } from "./types.js";

/** The events of a run that has started. They can be read once. */
export interface RunStream<Value> extends AsyncIterable<RunEvent> {
  readonly outcome: Promise<Outcome<Value>>;
}

/** Starts a run with `start`, under options that pass its events to the stream. */
export function stream<Options extends Host<object>, Value>(
  options: Options,
  start: (options: Options) => Promise<Outcome<Value>>,
): RunStream<Value> {
  const left = new AbortController();
  let queue: RunEvent[] = [];
  let ended = false;
  let wake = () => {};

  const outcome = start({
    ...options,
    signal: options.signal ? AbortSignal.any([options.signal, left.signal]) : left.signal,
    onEvent(event: RunEvent) {
      if (!left.signal.aborted) queue.push(event);
      wake();
      return options.onEvent?.(event);
    },
  });
  const end = () => {
    ended = true;
    wake();
  };
  outcome.then(end, end);

  async function* events() {
    try {
      while (!ended || queue.length > 0) {
        if (queue.length === 0) {
          await new Promise<void>((resolve) => {
            wake = resolve;
          });
        }
        const batch = queue;
        queue = [];
        yield* batch;
      }
    } finally {
      left.abort();
    }
    await outcome;
  }
  const iterator = events();
  return { outcome, [Symbol.asyncIterator]: () => iterator };
}
