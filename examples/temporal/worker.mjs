// A worker that runs any Redexa program. Start `temporal server start-dev` first.
import { fileURLToPath } from "node:url";
import { NativeConnection, Worker } from "@temporalio/worker";
import { mock } from "redexa";
import { activities } from "redexa/temporal";

const worker = await Worker.create({
  connection: await NativeConnection.connect({ address: process.env.TEMPORAL_ADDRESS }),
  taskQueue: "desk",
  workflowsPath: fileURLToPath(import.meta.resolve("redexa/temporal/workflow")),
  // For a real model, use `openai({ model: "gpt-4o-mini" })`. Its key stays in this process.
  activities: activities({
    model: mock(),
    tools: { send: (text) => console.log(`sent: ${text}`) },
  }),
});
await worker.run();
