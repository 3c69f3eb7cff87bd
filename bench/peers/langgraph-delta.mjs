// LangGraph's opt-in (beta) DeltaChannel, which checkpoints writes, not the whole history.
import { DeltaChannel } from "@langchain/langgraph";
import * as langgraph from "./langgraph.mjs";

export const history = (n, host) =>
  langgraph.history(n, host, new DeltaChannel((all, writes) => all.concat(...writes)));
