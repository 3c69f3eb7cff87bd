// The model and the tools of the tests, for the workers and for the embedded runtime alike.
import { appendFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

export const TOKEN = "tok-5f1c9e77";

/** `log` is a file that gets a line for each call that changes the world, or is aborted. */
export function host(log) {
  const note = (line) => log && appendFileSync(log, `${line}\n`);
  return {
    model: async ({ agent, messages }) => `${agent}(${messages.at(-1).content})`,
    secrets: { token: TOKEN },
    tools: {
      look: async ({ key, text }) => `${text} with ${key} (${key === TOKEN})`,
      async send(text, { signal }) {
        note(`send ${text}`);
        signal.addEventListener("abort", () => note(`aborted ${text}`));
        if (text.includes("slow")) await setTimeout(4000, null, { signal });
        return text.length;
      },
    },
  };
}
