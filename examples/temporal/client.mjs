// Starts a run, approves what it asks, and prints its outcome.
import { setTimeout } from "node:timers/promises";
import { Client, Connection } from "@temporalio/client";
import { exportJournal } from "redexa/temporal";

const source = `
  agent draft { system: "Answer the customer." }
  tool send: Str -> Unit
  flow main(question: Str) ~ approve >> send = send(approve(draft(question)))`;

const connection = await Connection.connect({ address: process.env.TEMPORAL_ADDRESS });
const run = await new Client({ connection }).workflow.start("redexa", {
  taskQueue: "desk",
  workflowId: crypto.randomUUID(),
  args: [{ source, input: "Where is my order?" }],
});

let waiting = [];
while (waiting.length === 0) ({ waiting } = await setTimeout(200).then(() => run.query("status")));
await run.executeUpdate("answer", { args: [{ answers: { [waiting[0].id]: true } }] });

console.log((await run.result()).status, await exportJournal(run));
await connection.close();
