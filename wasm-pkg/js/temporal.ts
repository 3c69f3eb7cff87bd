// `redexa/temporal`: what a Temporal worker and its clients need. The workflow itself is in
// `redexa/temporal/workflow`.
export { activities } from "./temporal/activities.js";
export type { Answers, Job, Result, Status } from "./temporal/protocol.js";

/** A run's whole journal, from its workflow's handle. */
export async function exportJournal(handle: {
  query<Page, Args extends [number]>(name: string, ...args: Args): Promise<Page>;
}): Promise<string> {
  let journal = "";
  for (;;) {
    const page = await handle.query<string, [number]>("journal", journal.length);
    if (page === "") return journal;
    journal += page;
  }
}
