// Mastra with InMemoryStore. By default each step overwrites the run's single snapshot,
// so storedBytes() is the latest checkpoint only and earlier ones cannot be restored.
import { Mastra } from "@mastra/core/mastra";
import { InMemoryStore } from "@mastra/core/storage";
import { createStep, createWorkflow } from "@mastra/core/workflows";
import { z } from "zod";

export async function history(n, { model }, options = {}) {
  const schemas = { inputSchema: z.any(), outputSchema: z.any(), stateSchema: z.any() };
  const step = createStep({
    id: "step",
    ...schemas,
    async execute(context) {
      const state = options.storageVersion === 2 ? await context.getState() : context.state;
      const reply = await model(state.messages.at(-1) ?? context.inputData);
      await context.setState({ messages: [...state.messages, reply] });
      return state.messages.length + 1;
    },
  });
  const workflow = createWorkflow({ id: "history", ...schemas, options })
    .dowhile(step, async ({ inputData }) => inputData < n)
    .commit();
  const storage = new InMemoryStore();
  const mastra = new Mastra({ workflows: { workflow }, storage, logger: false });
  const store = await storage.getStore("workflows");
  const storedBytes = () =>
    Buffer.byteLength(
      JSON.stringify(
        Object.values(store.db)
          .filter((t) => t instanceof Map)
          .map((t) => [...t.values()]),
      ),
    );
  return async (inputData) => {
    await store.dangerouslyClearAll(); // drop the previous run
    const run = await mastra.getWorkflow("workflow").createRun();
    const out = await run.start({
      inputData,
      initialState: { messages: [] },
      outputOptions: { includeState: true },
    });
    if (out.status !== "success") throw new Error(out.error?.message ?? out.status);
    return { messages: out.state.messages, storedBytes };
  };
}
