// Mastra workflows with default options, standalone (no Mastra instance, so no storage).
// `history` needs storage and is in mastra-store.mjs.
import { createStep, createWorkflow } from "@mastra/core/workflows";
import { z } from "zod";

const schemas = { inputSchema: z.any(), outputSchema: z.any() };
export const flow = (id) => createWorkflow({ id, ...schemas });
export const step = (id, f) =>
  createStep({ id, ...schemas, execute: async ({ inputData }) => f(inputData) });
export const runner = (workflow) => async (inputData) => {
  const out = await (await workflow.createRun()).start({ inputData });
  if (out.status !== "success") throw new Error(out.error?.message ?? out.status);
  return out.result;
};

export function chain(n, { model }) {
  const w = flow("chain");
  for (let i = 0; i < n; i++) w.then(step(`s${i}`, model));
  return runner(w.commit());
}

export const loop = (n, { model }) =>
  runner(
    flow("loop")
      .dowhile(step("step", model), async ({ inputData }) => Number.parseInt(inputData, 10) < n)
      .commit(),
  );

export const fanout = (n, { model }) =>
  runner(
    flow("fanout")
      .parallel(Array.from({ length: n }, (_, i) => step(`b${i}`, model)))
      .then(step("join", (replies) => Object.values(replies).join("")))
      .commit(),
  );

export function router(n, { model, accept }) {
  const guarded = (id) =>
    createStep({
      id,
      ...schemas,
      retries: 2,
      async execute({ inputData }) {
        const reply = await model(inputData.v);
        if (!accept(reply)) throw new Error("rejected");
        return reply;
      },
    });
  const run = runner(
    flow("router")
      .then(step("classify", async (v) => ({ v, label: Number.parseInt(await model(v), 10) % n })))
      .branch(
        Array.from({ length: n }, (_, i) => [
          async ({ inputData }) => inputData.label === i,
          guarded(`b${i}`),
        ]),
      )
      .commit(),
  );
  return async (v) => Object.values(await run(v)).find(Boolean);
}

export function nest(n, { model }) {
  let w = flow("w0").then(step("call", model)).commit();
  for (let i = 1; i < n; i++) w = flow(`w${i}`).then(w).then(step("call", model)).commit();
  return runner(w);
}
