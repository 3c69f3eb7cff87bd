// Loaded before a sample of the manual, whose endpoints are real ones that no test may call. It
// answers for them, in the format that the address calls for.
import { completion } from "./endpoint.mjs";

const REPLIES = {
  completions: completion,
  messages: (text) => ({ content: [{ type: "text", text }], stop_reason: "end_turn" }),
  responses: (text) => ({
    status: "completed",
    output: [{ type: "message", content: [{ type: "output_text", text }] }],
  }),
};

globalThis.fetch = async (url, { body }) => {
  const text = body.includes('"json_schema"') ? '{"value":4}' : "Hello";
  return Response.json(REPLIES[`${url}`.split("/").at(-1)](text));
};
