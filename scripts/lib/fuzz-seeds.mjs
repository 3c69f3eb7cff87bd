// The fuzzers' first inputs and dictionaries, drawn from the project's own fixtures and source.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { root } from "./shell.mjs";

/** The text of each file in some folders whose name has this ending. */
function texts(ending, ...folders) {
  return folders.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true })
      .filter((name) => name.endsWith(ending))
      .map((name) => readFileSync(join(root, folder, name), "utf8")),
  );
}

const matches = (pattern, sources) =>
  sources.flatMap((text) => [...text.matchAll(pattern)].map((match) => match[1]));
const cases = (...folders) =>
  texts(".txt", ...folders).flatMap((text) => text.split(/^=== /m).slice(1));
const untitled = (text) => text.slice(text.indexOf("\n") + 1);
const samples = (language) =>
  matches(RegExp(`\`\`\`${language}\n([^\`]*)`, "g"), texts(".md", "docs"));
/** The short string literals of some modules, which are the words that they look for. */
const literals = (...modules) =>
  matches(/"([!#-[\]-~]{2,30})"/g, texts(".rs", ...modules.map((name) => `core/src/${name}`)));
const quoted = (words) => words.map((word) => `"${word}"`);
const keys = (sources) => quoted(matches(/"(\w+)":/g, sources));

const SEEDS = {
  rdx: () => ({
    inputs: [
      ...cases("tests/language", "core/tests/folds", "core/tests/syntax").map(
        (text) => untitled(text).split(/^---$/m)[0],
      ),
      ...texts(".rdx", "static", "core/tests"),
      ...samples("rdx"),
    ],
    words: [
      ...literals("syntax", "check", "library"),
      "9223372036854775807",
      "4294967295",
      "1e308",
    ],
  }),
  lam: () => ({
    inputs: [
      ...samples("lam"),
      ...matches(/"([^"\n]*λ[^"\n]*)"/g, texts(".rs", "core/tests/lambda")),
    ],
    words: [...literals("lambda"), "let ", " in ", " = ", "->", "--"],
  }),
  config: () => ({
    inputs: cases("core/tests/import").map(
      (text) => untitled(text).split(/^--- (?:input|replies|expected)$/m)[0],
    ),
    words: [...literals("import"), "&a ", "*a", "<<: ", "{{", "}}", "{{#", "#}}"],
  }),
  schema: () => ({
    inputs: [
      ...matches(/r#"(.*?)"#/g, texts(".rs", "core/tests/data")).map(
        (json) => `${json}\n"a"\n[1,2.5]\n{"a":1}`,
      ),
      ...matches(/r"(.*?)"/g, texts(".rs", "core/tests/data")).map(
        (pattern) => `${pattern}\nab 12`,
      ),
    ],
    words: [
      ...quoted(literals("schema")),
      ...literals("regex"),
      '{"$ref":"#"}',
      "1e308",
      "(?<=",
      "{2,9}",
    ],
  }),
  journal: () => ({
    inputs: texts(".jsonl", "tests/journals"),
    words: [
      ...keys(texts(".jsonl", "tests/journals")),
      "18446744073709551615",
      "4294967295",
      "1e308",
    ],
  }),
  link: () => {
    const links = texts(".txt", "web/core/tests/links");
    const held = links.map((link) => `${inflateSync(Buffer.from(link.slice(4), "base64url"))}`);
    return { inputs: [...links, ...held], words: [...keys(held), ...literals("syntax")] };
  },
  reply: () => ({
    inputs: cases("fuzz/seeds").map((text) => text.replace("\n", "")),
    words: [...quoted(literals("wire")), ...literals("machine"), "data: ", "4294967295"],
  }),
};

export const TARGETS = Object.keys(SEEDS);

/** Writes a target's first inputs into `corpus/`, and its dictionary into `words`. */
export function writeSeeds(target, folder) {
  const { inputs, words } = SEEDS[target]();
  for (const [index, input] of inputs.entries()) {
    writeFileSync(join(folder, "corpus", `seed-${index}`), input);
  }
  const lines = [...new Set(words)].map((word) => `${JSON.stringify(word)}\n`);
  writeFileSync(join(folder, "words"), lines.join(""));
}
