// A model's requests, which share nothing with each other, so that a host may change its own.
import type { Message, ModelRequest } from "../model.js";

/** An agent's template, with these messages. */
export function fill(template: ModelRequest, messages: Message[]): ModelRequest {
  const request = { ...template };
  request.messages = messages;
  if (template.schema) request.schema = copy(template.schema);
  if (template.labels) request.labels = copy(template.labels);
  if (template.tools) request.tools = copy(template.tools);
  return request;
}

/** A deep copy of JSON data. Unlike `structuredClone`, it shares the strings. */
export function copy<T>(data: T): T {
  if (typeof data !== "object" || data === null) return data;
  if (Array.isArray(data)) return data.map(copy) as T;
  const fields = { ...data };
  for (const name of Object.keys(fields) as (keyof T)[]) {
    if (typeof fields[name] === "object") fields[name] = copy(fields[name]);
  }
  return fields;
}
