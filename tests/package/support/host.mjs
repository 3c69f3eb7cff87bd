// Small models and tools that record how they were called.

/** What the model was last asked. */
export const prompt = ({ messages }) => messages.at(-1).content;

/** A model that answers `agent(prompt)`, so that a result spells out the calls that made it. */
export const echo = async (request) => `${request.agent}(${prompt(request)})`;

/** A function that keeps its first arguments in `calls`. */
export function recorded(implementation = () => null) {
  const calls = [];
  const record = (argument, ...rest) => {
    calls.push(argument);
    return implementation(argument, ...rest);
  };
  return Object.assign(record, { calls });
}

/** A model that gives these replies in turn, and throws those that are errors. */
export function script(...replies) {
  return recorded(async () => {
    const reply = replies.length > 1 ? replies.shift() : replies[0];
    if (reply instanceof Error) throw reply;
    return reply;
  });
}

/** A model or tool that never answers. `called` gives the context of its first call. */
export function stalled() {
  let report;
  const called = new Promise((resolve) => {
    report = resolve;
  });
  return Object.assign(
    recorded((_, context) => new Promise(() => report(context))),
    { called },
  );
}

/** How many timers would keep the process alive. */
export const timers = () =>
  process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length;
