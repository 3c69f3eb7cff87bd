// XState 5: every model call is an invoked fromPromise actor.
import { assign, createActor, createMachine, fromPromise, toPromise } from "xstate";

const lift = (model) => fromPromise(({ input }) => model(input));
const invoke = (src, onDone) => ({ invoke: { src, input: ({ context }) => context.v, onDone } });
const keep = assign({ v: ({ event }) => event.output });
const machine = (initial, states, output = ({ context }) => context.v) =>
  createMachine({
    context: ({ input }) => ({ v: input, list: [] }),
    initial,
    states: { ...states, done: { type: "final" } },
    output,
  });
const runner = (logic) => (input) => toPromise(createActor(logic, { input }).start());
const sequence = (actors) =>
  machine(
    "s0",
    Object.fromEntries(
      actors.map((src, i) => [
        `s${i}`,
        invoke(src, { target: i + 1 < actors.length ? `s${i + 1}` : "done", actions: keep }),
      ]),
    ),
  );

export const chain = (n, { model }) => runner(sequence(Array(n).fill(lift(model))));

const repeat = (n, model, actions) => ({
  step: invoke(lift(model), [
    {
      guard: ({ event }) => Number.parseInt(event.output, 10) < n,
      target: "step",
      reenter: true,
      actions,
    },
    { target: "done", actions },
  ]),
});

export const loop = (n, { model }) => runner(machine("step", repeat(n, model, keep)));

export function fanout(n, { model }) {
  const collect = assign({ list: ({ context, event }) => [...context.list, event.output] });
  const regions = {};
  for (let i = 0; i < n; i++) {
    regions[`r${i}`] = {
      initial: "call",
      states: {
        call: invoke(lift(model), { target: "end", actions: collect }),
        end: { type: "final" },
      },
    };
  }
  return runner(
    machine("all", { all: { type: "parallel", states: regions, onDone: "done" } }, ({ context }) =>
      context.list.join(""),
    ),
  );
}

export function router(n, { model, accept }) {
  const states = {},
    routes = [];
  for (let i = 0; i < n; i++) {
    routes.push({
      guard: ({ event }) => Number.parseInt(event.output, 10) % n === i,
      target: `b${i}`,
    });
    states[`b${i}`] = invoke(lift(model), [
      { guard: ({ event }) => accept(event.output), target: "done", actions: keep },
      {
        guard: ({ context }) => (context.retries ?? 0) < 2,
        target: `b${i}`,
        reenter: true,
        actions: assign({ retries: ({ context }) => (context.retries ?? 0) + 1 }),
      },
      { target: "done" },
    ]);
  }
  return runner(machine("classify", { classify: invoke(lift(model), routes), ...states }));
}

export function nest(n, { model }) {
  const call = lift(model);
  let logic = sequence([call]);
  for (let i = 1; i < n; i++) logic = sequence([logic, call]);
  return runner(logic);
}

export function history(n, { model }) {
  const append = assign(({ context, event }) => ({
    v: event.output,
    list: [...context.list, event.output],
  }));
  const logic = machine("step", repeat(n, model, append), ({ context }) => context.list);
  return async (input) => {
    const store = [],
      actor = createActor(logic, { input });
    actor.subscribe(() => store.push(JSON.stringify(actor.getPersistedSnapshot())));
    const messages = await toPromise(actor.start());
    return { messages, storedBytes: () => Buffer.byteLength(store.join("")) };
  };
}
