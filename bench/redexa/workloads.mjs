// Redexa's side of the contract in `../peers/plain.mjs`: the public API, with default settings.
const times = (n, part) => Array.from({ length: n }, (_, index) => part(index));

function resultOf(outcome) {
  if (outcome.status !== "done") throw new Error(outcome.error?.message ?? outcome.status);
  return outcome.value;
}

/** The workloads, for one of the package's entry points. */
export function workloads({ compile, memoryStore }) {
  function prepare(source, { model, accept }) {
    return {
      program: compile(`agent step {}\n${source}`),
      options: { model: ({ messages }) => model(messages.at(-1).content), tools: { accept } },
    };
  }

  function runner(source, host, read = resultOf) {
    const { program, options } = prepare(source, host);
    return (input) => program.run(input, options).then(read);
  }

  return {
    chain: (n, host) => runner(`let main = ${times(n, () => "step").join(" >> ")}`, host),

    loop: (n, host) =>
      runner(`let main = Loop(step, \\reply. starts_with(reply, "${n} "), ${n + 1})`, host),

    fanout: (n, host) =>
      runner(`let main = Par(${times(n, () => "step").join(", ")})`, host, (outcome) =>
        resultOf(outcome).join(""),
      ),

    // The guard's check keeps a count, so it is a tool, and each use crosses the wasm boundary too.
    router: (n, host) =>
      runner(
        `tool accept: Str -> Bool readonly
         let label = step >> \\reply. ${times(n - 1, (i) => `if starts_with(reply, "${i} ") then "b${i}" else`).join(" ")} "b${n - 1}"
         let main = Route(label, { ${times(n, (i) => `b${i}: Guard(step, accept, 2)`).join(", ")} })`,
        host,
      ),

    nest(n, host) {
      const levels = times(n - 1, (i) => `let level${i + 1} = level${i} >> step`);
      return runner(`let level0 = step\n${levels.join("\n")}\nlet main = level${n - 1}`, host);
    },

    history(n, host) {
      const { program, options } = prepare(
        `type Chat = { last: Str, messages: [Str] }
         flow turn(chat: Chat) -> Chat =
           let reply = step(chat.last) in { last: reply, messages: append(chat.messages, reply) }
         flow main(first: Str) -> [Str] =
           Loop(turn, \\chat. length(chat.messages) >= ${n}, ${n + 1})({ last: first, messages: [] }).messages`,
        host,
      );
      return async (input) => {
        const journal = memoryStore();
        const messages = resultOf(await program.run(input, { ...options, journal }));
        return { messages, storedBytes: async () => new Blob([await journal.read()]).size };
      };
    },
  };
}
