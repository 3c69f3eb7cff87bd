// Effect, through its per-module import (the cheaper one to load). No `history`:
// the Effect module cannot serialise a running fiber.
import * as Effect from "effect/Effect";

const lift = (model) => (v) => Effect.promise(() => model(v));
const runner = (program) => (v) => Effect.runPromise(program(v));

export function chain(n, { model }) {
  const stages = Array.from({ length: n }, () => lift(model));
  return runner((v) => stages.reduce((e, stage) => Effect.flatMap(e, stage), Effect.succeed(v)));
}

export function loop(n, { model }) {
  const call = lift(model);
  return runner((v) =>
    Effect.gen(function* () {
      do v = yield* call(v);
      while (Number.parseInt(v, 10) < n);
      return v;
    }),
  );
}

export function fanout(n, { model }) {
  const branches = Array.from({ length: n }, () => lift(model));
  return runner((v) =>
    Effect.map(
      Effect.all(
        branches.map((b) => b(v)),
        { concurrency: "unbounded" },
      ),
      (replies) => replies.join(""),
    ),
  );
}

export function router(n, { model, accept }) {
  const call = lift(model);
  const branches = Array.from(
    { length: n },
    () => (v) =>
      call(v).pipe(
        Effect.flatMap((r) => (accept(r) ? Effect.succeed(r) : Effect.fail("rejected"))),
        Effect.retry({ times: 2 }),
      ),
  );
  return runner((v) =>
    Effect.flatMap(call(v), (label) => branches[Number.parseInt(label, 10) % n](v)),
  );
}

export function nest(n, { model }) {
  const call = lift(model);
  let program = call;
  for (let i = 1; i < n; i++) {
    const inner = program;
    program = (v) =>
      Effect.flatMap(
        Effect.suspend(() => inner(v)),
        call,
      );
  }
  return runner(program);
}
