// The checker, and what its proofs save at run time.
import assert from "node:assert/strict";
import { check, compile } from "redexa";

const times = (n, part) => Array.from({ length: n }, (_, index) => part(index));
const LINES_PER_DESK = 10;

/** Ten lines that use most of the language, and call the desk before them. */
const desk = (i) => `type Ticket${i} = { from: Str, text: Str, priority: Int }
tool lookup${i}: Str -> [Str] in Network readonly
agent classify${i}: Str -> "billing" | "tech" { system: "Name the team for queue ${i}." }
agent billing${i} { model: "gpt-4o-mini", system: "You answer billing questions.", max_tokens: 400 }
agent tech${i} { system: "You fix things.", max_tokens: 800 }
let answer${i} = Route(classify${i}, { billing: billing${i}, tech: Guard(tech${i}, \\r. length(r) < 800, 2) })
flow desk${i}(ticket: Ticket${i}) -> Str =
  let notes = join(lookup${i}(ticket.from), ", ") in
  let body = answer${i}("{{ticket.text}} ({{notes}})") in
  if ticket.priority > ${i} then ${i > 0 ? `desk${i - 1}({ ...ticket, text: body })` : "body"} else body`;

function program(lineCount, spec) {
  const desks = lineCount / LINES_PER_DESK;
  return `effect Network
tool send: Str -> Unit in Network
${times(desks, desk).join("\n")}
${spec ? `spec Rules = ${spec}` : ""}
flow main(ticket: Ticket0) -> Unit ${spec ? "~ Rules" : ""} = send(approve(desk${desks - 1}(ticket)))`;
}

function checking(source) {
  const { ok, diagnostics } = check(source);
  assert(ok, diagnostics[0]?.message);
  return () => check(source);
}

export const lines = (n) => checking(program(n));

export function clauses(n) {
  const desks = n / LINES_PER_DESK;
  const counts = times(9, (i) => `at_most(${i + 1}, lookup${i})`);
  const orders = times(9, (i) => `lookup${desks - 1} >> lookup${i}`);
  return checking(
    program(n, ["approve >> send", "at_most(1, send)", ...counts, ...orders].join(" & ")),
  );
}

export function doubling(n) {
  const levels = times(n, (i) => `let level${i + 1} = level${i} >> level${i}`);
  return checking(`agent level0 {}\n${levels.join("\n")}\nlet main = level${n}`);
}

async function running(calls, spec) {
  const source = `tool next: Int -> Int readonly
${spec ? `spec Rules = ${spec}` : ""}
flow main(x: Int) -> Int ${spec ? "~ Rules" : ""} = Loop(next, \\x. false, ${calls})(x)`;
  assert(check(source).policies.every(({ verdict }) => verdict === "proved"));
  const compiled = compile(source);
  const run = () => compiled.run(0, { tools: { next: (x) => x + 1 } });
  assert.equal((await run()).value, calls);
  return run;
}

export const unpoliced = (calls) => running(calls);

export const proved = (calls) =>
  running(calls, times(20, (i) => `at_most(${calls + i}, next)`).join(" & "));
