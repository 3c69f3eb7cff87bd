// Programs that grow in one direction each, to show any work that grows faster than its input.
// Each is a function of its size. Those in `faulty` have an error for each unit of size.
export const times = (n, part) => Array.from({ length: n }, (_, index) => part(index));
const lines = (n, part) => times(n, part).join("\n");
const commas = (n, part) => times(n, part).join(", ");
const labels = (n) => times(n, (i) => `"l${i}"`).join(" | ");
const tools = (n, mark = "") => lines(n, (i) => `tool t${i}: Str -> Str ${mark}`);
const fields = (n) => `type Wide = { ${commas(n, (i) => `f${i}: Int`)} }`;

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

export const LINES_PER_DESK = 10;

/** A program of so many dense lines, under a spec if one is given. */
export function desks(lineCount, spec) {
  const count = lineCount / LINES_PER_DESK;
  return `effect Network
tool send: Str -> Unit in Network
${lines(count, desk)}
${spec ? `spec Rules = ${spec}` : ""}
flow main(ticket: Ticket0) -> Unit ${spec ? "~ Rules" : ""} = send(approve(desk${count - 1}(ticket)))`;
}

export const sound = {
  "dense lines": (n) => desks(n),
  "stages on one line": (n) => `agent a {}\nlet main = ${times(n, () => "a").join(" >> ")}`,
  "nested agents": (n) => `let d0: Str -> Str = Id
${lines(n, (i) => `agent a${i} {}\nlet d${i + 1} = d${i} >> a${i}`)}
let main = d${n}`,
  "local bindings": (n) => `flow main(x0: Int) -> Int =
${lines(n, (i) => `  let x${i + 1} = x${i} + x0 in`)}
  x${n}`,
  "record fields": (n) => `${fields(n)}
flow main(r: Wide) -> Wide = { ${commas(n, (i) => `f${i}: r.f${n - 1 - i}`)} }`,
  "uses of a wide record": (n) => `${fields(n)}
flow first(r: Wide) -> Int = r.f0
flow main(r: Wide) -> [Int] = [${commas(n, () => "first(r)")}]`,
  "labels in a match": (n) => `type Label = ${labels(n)}
flow main(x: Label) -> Int = match x { ${commas(n, (i) => `"l${i}" => ${i}`)} }`,
  "uses of a large union": (n) => `type Label = ${labels(n)}
tool take: Label -> Unit
flow main() -> Unit = ${times(n, (i) => `take("l${i}")`).join("; ")}`,
  "tagged records": (
    n,
  ) => `type Event = ${times(n, (i) => `{ kind: "k${i}", v${i}: Int }`).join(" | ")}
flow main(e: Event) -> Int = match e { ${commas(n, (i) => `{ kind: "k${i}" } => ${i}`)} }`,
  routes: (n) => `agent pick: Str -> ${labels(n)} {}
${lines(n, (i) => `agent a${i} {}`)}
let main = Route(pick, { ${commas(n, (i) => `l${i}: a${i}`)} })`,
  "else-if branches": (n) =>
    `flow main(x: Int) -> Str = ${lines(n, (i) => `if x == ${i} then "v${i}" else`)} "none"`,
  "table rows": (n) => `let table = [${commas(n, (i) => `{ id: ${i}, name: "n${i}" }`)}]
flow main() -> Int = length(table)`,
  "template holes": (n) => `flow main(x: Int) -> Str = "${times(n, () => "{{x}}").join(" ")}"`,
  "tools of one agent": (n) => `${tools(n)}
agent main { tools: [${commas(n, (i) => `t${i}`)}] }`,
  "parallel tools": (n) => `${tools(n)}\nlet main = Par(${commas(n, (i) => `t${i}`)})`,
  "handler arms": (n) => `${tools(n)}
flow main(x: Str) -> Str =
  handle (${times(n, (i) => `t${i}`).join(" >> ")})(x) with { ${commas(n, (i) => `t${i}(x) => resume x`)} }`,
  clauses: (n) => `${tools(n)}
flow main(x: Str) -> Str ~ ${times(n, (i) => `at_most(1, t${i})`).join(" & ")} =
  (${times(n, (i) => `t${i}`).join(" >> ")})(x)`,
  "flows with limits": (n) => `agent f0 {}
${lines(n, (i) => `flow f${i + 1}(x: Str) -> Str ![llm] ~ deny(io) limit(calls: 9) = f${i}(x)`)}
let main = f${n}`,
  "schema properties": (n) =>
    `agent main: Str -> Json({ type: "object", properties: { ${commas(n, (i) => `p${i}: { type: "string", maxLength: 9 }`)} } }) {}`,
};

export const faulty = {
  "unknown names": (n) => `${lines(n, (i) => `let v${i} = w${i}`)}\nlet main = 1`,
  "errors on one line": (n) => `let main = [${commas(n, (i) => `${i} + "é"`)}]`,
  "misread fields": (n) => `${fields(n)}
flow main(r: Wide) -> [Int] = [${commas(n, (i) => `r.g${i}`)}]`,
};

export const programs = { ...sound, ...faulty };
