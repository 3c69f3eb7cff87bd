// LangGraph.js StateGraph. No checkpointer except in `history`; recursionLimit is lifted.
import { Annotation, END, MemorySaver, START, StateGraph } from "@langchain/langgraph";

const config = { recursionLimit: 1e7 };
const list = () => Annotation({ reducer: (a, b) => a.concat(b), default: () => [] });
const graph = (extra) => new StateGraph(Annotation.Root({ v: Annotation(), ...extra }));
const lift = (model) => async (s) => ({ v: await model(s.v) });
const runner = (app) => async (v) => (await app.invoke({ v }, config)).v;

function sequence(nodes) {
  const g = graph();
  for (const [i, node] of nodes.entries()) {
    g.addNode(`s${i}`, node).addEdge(i ? `s${i - 1}` : START, `s${i}`);
  }
  return g.addEdge(`s${nodes.length - 1}`, END).compile();
}

export const chain = (n, { model }) => runner(sequence(Array(n).fill(lift(model))));

const repeat = (g, step, more) =>
  g
    .addNode("step", step)
    .addEdge(START, "step")
    .addConditionalEdges("step", (s) => (more(s) ? "step" : END));

export const loop = (n, { model }) =>
  runner(repeat(graph(), lift(model), (s) => Number.parseInt(s.v, 10) < n).compile());

export function fanout(n, { model }) {
  const g = graph({ replies: list() }).addNode("join", (s) => ({ v: s.replies.join("") }));
  const names = Array.from({ length: n }, (_, i) => `b${i}`);
  for (const name of names)
    g.addNode(name, async (s) => ({ replies: [await model(s.v)] })).addEdge(START, name);
  return runner(g.addEdge(names, "join").addEdge("join", END).compile());
}

// The retry is a conditional edge: retryPolicy would sleep between attempts.
export function router(n, { model, accept }) {
  const g = graph({ label: Annotation(), tries: Annotation() })
    .addNode("classify", async (s) => ({ label: await model(s.v), tries: 0 }))
    .addEdge(START, "classify")
    .addConditionalEdges("classify", (s) => `b${Number.parseInt(s.label, 10) % n}`);
  for (let i = 0; i < n; i++) {
    g.addNode(`b${i}`, async (s) => ({
      label: await model(s.v),
      tries: s.tries + 1,
    })).addConditionalEdges(`b${i}`, (s) => (accept(s.label) || s.tries > 2 ? END : `b${i}`));
  }
  const app = g.compile();
  return async (v) => (await app.invoke({ v }, config)).label;
}

export function nest(n, { model }) {
  let app = sequence([lift(model)]);
  for (let i = 1; i < n; i++) app = sequence([app, lift(model)]);
  return runner(app);
}

// Sums the serialised payloads that a MemorySaver holds.
const payload = (x) =>
  x instanceof Uint8Array
    ? x.length
    : x && typeof x === "object"
      ? Object.values(x).reduce((sum, y) => sum + payload(y), 0)
      : 0;

export function history(n, { model }, channel = list()) {
  const step = async (s) => ({ messages: [await model(s.messages.at(-1) ?? s.v)] });
  const app = repeat(graph({ messages: channel }), step, (s) => s.messages.length < n).compile();
  return async (v) => {
    const saver = new MemorySaver(); // a fresh store for each run
    app.checkpointer = saver;
    const { messages } = await app.invoke(
      { v },
      { ...config, durability: "sync", configurable: { thread_id: "t" } },
    );
    return { messages, storedBytes: () => payload(saver.storage) + payload(saver.writes) };
  };
}
