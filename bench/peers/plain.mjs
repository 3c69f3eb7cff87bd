// Hand-written async JS: the floor, and the reference answer for every other peer.
//
// THE CONTRACT. A peer is one file in this folder. Each export is a builder,
// (n, host) => run, where run is (input: string) => Promise<result>. A builder
// may be async. Building is not timed with running. Omit what the peer lacks.
//   host.model(s)   async stand-in for the LLM; replies with Number.parseInt(s, 10) + 1, padded
//   host.accept(s)  the guard's check; rejects two replies, then accepts one

/** n model calls in sequence. */
export const chain =
  (n, { model }) =>
  async (v) => {
    for (let i = 0; i < n; i++) v = await model(v);
    return v;
  };

/** Call the model until its reply reaches n. */
export const loop =
  (n, { model }) =>
  async (v) => {
    do v = await model(v);
    while (Number.parseInt(v, 10) < n);
    return v;
  };

/** n concurrent calls on the same input, joined into one string. */
export const fanout =
  (n, { model }) =>
  async (v) => {
    const calls = [];
    for (let i = 0; i < n; i++) calls.push(model(v));
    return (await Promise.all(calls)).join("");
  };

/** One call picks among n branches; the branch is a guarded call with two retries. */
export function router(n, { model, accept }) {
  const branches = Array.from({ length: n }, () => async (v) => {
    for (let tries = 0; tries < 3; tries++) {
      const reply = await model(v);
      if (accept(reply)) return reply;
    }
    throw new Error("guard failed");
  });
  return async (v) => branches[Number.parseInt(await model(v), 10) % n](v);
}

/** n levels: each runs the level below as a sub-program, then calls the model. */
export function nest(n, { model }) {
  let run = model;
  for (let i = 1; i < n; i++) {
    const inner = run;
    run = async (v) => model(await inner(v));
  }
  return run;
}

/** Append n replies to a history, checkpointing after each. storedBytes() is not timed. */
export const history =
  (n, { model }) =>
  async (v) => {
    const messages = [],
      store = [];
    while (messages.length < n) {
      v = await model(v);
      messages.push(v);
      store.push(JSON.stringify({ messages }));
    }
    return { messages, storedBytes: () => Buffer.byteLength(store.join("")) };
  };
