// Whatever a prompt, a name or a reply holds, it stays text in everything that is made of it.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as api from "redexa";
import { openPage } from "./support/page.mjs";
import { project, redexa, scratch } from "./support/process.mjs";
import { typeErrors } from "./support/typescript.mjs";

/** Markup, quotes, line breaks, terminal escapes, and a character that XML forbids. */
const ODD = '</text><b>"&\n\x1b[2J\x9b\u202e*/\\\u2028\r]$%}\uffff{{x}}';
const UNPRINTABLE = /(?!\n)[\p{Cc}\u2028-\u202e]/u;

const literal = (text) => `"${text.replace(/\W/g, (c) => `\\u{${c.charCodeAt(0).toString(16)}}`)}"`;
const source = (text, quoted = literal(text)) => `
  tool t: { ${quoted}: Str } -> ${quoted}
  agent a: Str -> ${quoted} | "b" { system: ${quoted}, model: ${quoted} }
  agent c {}
  flow main(x: Str) ~ deny(t(${quoted}: ${literal(`no${text}`)})) =
    Route(a, { ${quoted}: \\y. t({ ${quoted}: c(y) }), b: \\y. ${quoted} })(x)`;
const term = api.toLambda(source(ODD));

test("in Mermaid and DOT, only what is inside quotes changes", () => {
  const languages = [
    [api.toMermaid, /"(?:[^!-/:-@[-`{-~\n]|#\d+;)*"/g],
    [api.toDot, /"(?:[^"\\&\n]|\\["\\]|&amp;)*"/g],
  ];
  for (const [draw, label] of languages) {
    for (const monitors of [false, true]) {
      const [odd, plain] = [ODD, "plain"].map((text) => draw(source(text), { monitors }));
      assert.equal(odd.replace(label, "·"), plain.replace(label, "·"));
      assert.doesNotMatch(odd, UNPRINTABLE);
    }
  }
});

test("an SVG is well formed, and shows the term as text", async (t) => {
  const page = await openPage(t, scratch(t, { "index.html": "" }));
  const read = (svg) => {
    const root = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    const tags = new Set([...root.querySelectorAll("*")].map(({ tagName }) => tagName));
    return [[...tags], root.textContent.trim()];
  };
  const [svg, text] = ["svg", "text"].map((format) => api.derive(term, { format, fuel: 0 }).text);
  assert.deepEqual(await page.evaluate(read, svg), [["rect", "text"], text.trim()]);
  assert.doesNotMatch(text, UNPRINTABLE);
});

test("in LaTeX, a constant holds only escapes and ordinary characters", () => {
  const constant = /\\text\{(?:[^\\{}$%&#_^~\n]|\\[{}$%&#_]|\\(?:[\^~]|textbackslash)\{\})*\}/g;
  const latex = (term) => api.derive(term, { format: "latex", fuel: 0 }).text;
  const plain = latex(api.toLambda(source("plain text")));
  assert.equal(latex(term).replace(constant, "·"), plain.replace(constant, "·"));
  assert.doesNotMatch(latex(term), UNPRINTABLE);
});

test("generated types mean the same text to TypeScript", async (t) => {
  const comment = "/// */ export const x = 1; \x1b[2J\u2028 /*";
  const types = api.toDeclarations(`${comment}${source(ODD)}`);
  const json = JSON.stringify(ODD);
  const use = `import type { Signature } from "./odd.js";
    ({ t: (argument) => (argument[${json}].length, ${json}) }) satisfies Signature["tools"];`;
  assert.equal(await typeErrors(project(t, { "odd.d.ts": types, "use.mts": use }), "use.mts"), "");
  assert.doesNotMatch(types, UNPRINTABLE);
});

test("a server's or a config's text declares nothing, and reaches the model as it was", async () => {
  const description = `${ODD}\rlet main = 1\nlet main = 2`;
  const inputSchema = { type: "object", properties: { [ODD]: { const: ODD, description: ODD } } };
  const tools = [
    { name: ODD, description, inputSchema, outputSchema: { [ODD]: 1, $ref: description } },
  ];
  const declared = await api.mcpDeclarations({ listTools: async () => ({ tools }) });
  const name = declared.match(/^tool (\w+)/m)[1];
  const requests = [];
  const host = { model: (request) => `${requests.push(request)}`, mockTools: true };
  await api.compile(`${declared}\nagent main { tools: [${name}] }`).run("x", host);
  assert.equal(requests[0].tools[0].parameters.properties[ODD].const, ODD);

  const prompt = ODD.replace(/[{}]/g, "");
  const config = { name: ODD, type: "simple", description, systemPrompt: prompt };
  const escaped = (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const json = JSON.stringify(config).replace(/[^ -~]/g, escaped);
  const printed = api.toSource({ files: { "a.json": json } });
  await api.compile(printed).run("x", host);
  assert.equal(requests[1].messages[0].content, prompt);
  assert.doesNotMatch(declared + printed, UNPRINTABLE);
});

test("nothing reaches a terminal as a control sequence", async (t) => {
  const name = "\x1b[2J.rdx";
  const cwd = scratch(t, {
    [name]: source(ODD),
    "bad.rdx": `let main = ${ODD}`,
    "ask.rdx": "tool t: Str -> Str readonly\nagent a {}\nlet main = a >> t >> \\x. approve(x)",
    "echo.mjs": "export const t = (text) => text;",
    "throw.mjs": "export const t = (text) => Promise.reject(new Error(text));",
    "tty.mjs": "Object.assign(process.stdout, { isTTY: true, hasColors: () => false });",
  });
  const ask = ["--mock", "--progress", "--reply", `a=${ODD}`, "--tools"];
  for (const args of [
    ["check", ".", "--derivations"],
    ["fmt", "--check", "."],
    ["run", "ask.rdx", ODD, ...ask, "echo.mjs", "--journal", "run.jsonl"],
    ["resume", "run.jsonl", "--approve", "2", ...ask, "echo.mjs"],
    ["run", "ask.rdx", ODD, ...ask, "throw.mjs"],
    ["run", "ask.rdx", ODD, ...ask, "echo.mjs", "--json"],
    ["reduce", ODD],
    ["show", ODD],
  ]) {
    const { stdout, stderr } = await redexa(cwd, args, {
      env: { NODE_OPTIONS: "--import=./tty.mjs" },
    });
    assert.match(stdout + stderr, /\[2J|<\/text>/);
    assert.doesNotMatch(stdout + stderr, UNPRINTABLE);
  }
});
