// Mastra's opt-in (experimental) storage version 2, which appends what each step changed.
import * as mastra from "./mastra-store.mjs";

export const history = (n, host) => mastra.history(n, host, { storageVersion: 2 });
