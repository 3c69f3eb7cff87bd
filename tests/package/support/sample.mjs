// The program that every platform must run: a model call, a pause, a resume and a tool call.

const SOURCE = `
tool shout: Str -> Str
agent greet {}
flow main(name: Str) -> Str = shout(approve(greet(name)))`;

/** JavaScript for an async function `sample`, given that `compile` and `resume` are in scope. */
export const SAMPLE = `
async function sample() {
  const host = {
    model: async ({ messages }) => "héllo " + messages.at(-1).content,
    tools: { shout: (text) => text.toUpperCase() },
  };
  const { journal, waiting } = await compile(${JSON.stringify(SOURCE)}).run("λ", host);
  return (await resume(journal, { ...host, answers: { [waiting[0].id]: true } })).value;
}`;

/** What `sample` returns. */
export const EXPECTED = "HÉLLO Λ";

/** A module that imports from `specifier`, and then runs `code`. */
export function sampleModule(specifier, code) {
  return `import { compile, resume } from "${specifier}";${SAMPLE}\n${code}`;
}
