// The builder writes programs that check and run, and TypeScript follows their types.
import assert from "node:assert/strict";
import { test } from "node:test";
import { build, CompileError, mock } from "redexa";
import { z } from "zod";
import { echo, recorded } from "./support/host.mjs";
import { project } from "./support/process.mjs";
import { typeErrors } from "./support/typescript.mjs";

const { agent, code, Fst, Guard, Id, If, Loop, Memory, Pair, Route, Snd, tool } = build;

test("every construct runs as it does in source", async () => {
  const [a, b] = [agent("a"), agent("b")];
  const stage = Memory(a, "chat", { size: 4 })
    .pipe(If('\\x. contains(x, "?")', Id(), b))
    .pipe(Loop(tool("grow", { class: "readonly" }), "\\x, i. i == 2", 5))
    .pipe(Snd(Pair(a, Fst(Pair(Guard(b, "\\r. length(r) > 0", 1), a)))))
    .pipe(Route(code('\\x. "other" // A comment.'), { "some label": a }, b));
  const tools = { grow: (text) => `${text}+` };
  const outcome = await stage.compile().run("x", { model: echo, tools });
  assert.equal(outcome.value, "b(b(b(a(x))++))");
  assert.equal(outcome.store.chat.length, 2);
});

test("Zod types and JSON Schemas are enforced", async () => {
  const order = z.object({ item: z.string().min(2), count: z.int().positive() });
  const place = tool("place", { input: order, output: { type: "integer" } });
  const program = agent("read", { output: order }).pipe(place).compile();
  const model = mock({ replies: ['{"item":"x","count":2}', '{"item":"tea","count":2}'] });
  const outcome = await program.run("Two teas.", { model, tools: { place: (it) => it.count } });
  assert.deepEqual([outcome.value, outcome.cost.calls], [2, 2]);
  assert.throws(() => agent("text").pipe(place).compile(), CompileError);
});

test("text stays text", async () => {
  const system = 'Say "{{secret}}" {{{ \\ \\b \b \f\n"""';
  const model = recorded(async () => "ok");
  const helper = agent("helper", {
    system,
    user: 'A "{{join([input, input], ", ")}}" {{{input}}}\n',
    tools: [tool("look", { description: "One.\rlet main = 1" })],
  });
  await helper.compile().run("x", { model, tools: { look: () => "" } });
  const [{ messages, tools }] = model.calls;
  assert.deepEqual(
    messages.map(({ content }) => content),
    [system, 'A "x, x" {x}\n'],
  );
  assert.equal(tools[0].description, "One.\nlet main = 1");
  assert.throws(() => agent("a {} let b"), /is not a name/);
  assert.throws(
    () =>
      agent("a")
        .pipe(agent("a", { model: "m" }))
        .toSource(),
    /defined twice/,
  );
  assert.throws(() => Guard(helper, () => true, 1), /written in Redexa/);
});

test("stages that do not fit fail tsc", async (t) => {
  const folder = project(t, {
    "use.mts": `
      import { build } from "redexa";
      import { z } from "zod";
      const { agent, Fst, Guard, If, Id, Loop, Pair, Route, tool } = build;
      const order = z.object({ count: z.number() });
      const read = agent("read", { output: order, tools: [tool("look")] });
      const place = tool("place", { input: order, output: z.number() });
      const team = agent("team", { output: z.enum(["buy", "talk"]) });
      const talk = Loop(If(agent("rude", { output: z.boolean() }), agent("soften"), Id()), "", 2);
      const desk = Route(team, { buy: Guard(read, "", 1).pipe(place), talk: Fst(Pair(talk, read)) });
      const tools = { look: (text: string) => text, place: (it: { count: number }) => it.count };
      const value: string | number | undefined = (await desk.compile().run("", { tools })).value;
      // @ts-expect-error: the value may be a number.
      const text: string | undefined = (await desk.compile().run("", { tools })).value;
      // @ts-expect-error: text is no order.
      talk.pipe(place);
      // @ts-expect-error: a route takes what the classifier takes.
      Route(team, { buy: place });
      // @ts-expect-error: a test gives a boolean.
      Guard(talk, talk, 1);
      // @ts-expect-error: a loop's body gives what it takes.
      Loop(read, "", 1);
      // @ts-expect-error: the agent's tool is missing.
      desk.compile().run("", { tools: { place: tools.place } });`,
  });
  assert.equal(await typeErrors(folder, "use.mts"), "");
});
