// node worker.mjs ADDRESS BUNDLE LOG
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { activities } from "redexa/temporal";
import { host } from "./host.mjs";

const [address, codePath, log] = process.argv.slice(2);
Runtime.install({ logger: new DefaultLogger("ERROR") });
const worker = await Worker.create({
  connection: await NativeConnection.connect({ address }),
  taskQueue: "tests",
  workflowBundle: { codePath },
  activities: activities(host(log)),
  stickyQueueScheduleToStartTimeout: "2s",
});
console.log("ready");
await worker.run();
