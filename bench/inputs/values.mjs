// Types, each with a value of it, as a function of their size.
import { times } from "./programs.mjs";

const taking = (type, value) => ({ source: `flow main(x: ${type}) -> Unit = ()`, value });
const wide = (n, part) => Object.fromEntries(times(n, (i) => [`f${i}`, part(i)]));
const schema = (json) => `Json(${JSON.stringify(json)})`;

export const values = {
  "rows of a table": (n) =>
    taking(
      "[{ id: Int, name: Str, tags: [Str], score?: Float }]",
      times(n, (id) => ({ id, name: `row ${id}`, tags: ["a", "b"] })),
    ),
  "fields of a record": (n) =>
    taking(
      `{ ${times(n, (i) => `f${i}: Int`).join(", ")} }`,
      wide(n, (i) => i),
    ),
  "labels, each used once": (n) =>
    taking(
      `[${times(n, (i) => `"l${i}"`).join(" | ")}]`,
      times(n, (i) => `l${i}`),
    ),
  "tagged records, each used once": (n) =>
    taking(
      `[${times(n, (i) => `{ kind: "k${i}", size: Int }`).join(" | ")}]`,
      times(n, (i) => ({ kind: `k${i}`, size: i })),
    ),
  "unique items under a pattern": (n) =>
    taking(
      schema({
        type: "array",
        uniqueItems: true,
        items: { type: "string", pattern: "^[a-z0-9]+@[a-z]+\\.[a-z]{2,}$" },
      }),
      times(n, (i) => `user${i}@example.org`),
    ),
  "a schema's choices, each used once": (n) =>
    taking(
      schema({ type: "array", minItems: 1, items: { enum: times(n, (i) => `l${i}`) } }),
      times(n, (i) => `l${i}`),
    ),
  "a schema's properties": (n) =>
    taking(
      schema({
        type: "object",
        properties: wide(n, () => ({ type: "integer", minimum: 0 })),
        required: times(n, (i) => `f${i}`),
        additionalProperties: false,
      }),
      wide(n, (i) => i),
    ),
};
