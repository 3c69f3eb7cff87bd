// The tools of an MCP server, through a client from the official SDK.
import { attempt, hasBigInt, toJson } from "../boundary.js";
import { messageOf, misuse } from "../error.js";
import { ModelError } from "../model.js";
import { checkOptions, optionKinds } from "../options.js";
import type { Tool, Untyped } from "../run/types.js";
import { declareTools, toolName } from "../wasm.js";

/** A connected `Client` of `@modelcontextprotocol/client`. */
export interface McpClient {
  /** One page of the server's tools. */
  listTools(params?: {
    cursor: string;
  }): Promise<{ tools: McpTool[]; nextCursor?: string | undefined }>;
  /** Calls one. */
  callTool(
    params: { name: string; arguments: Record<string, unknown> },
    options: { signal: AbortSignal; timeout: number },
  ): Promise<{
    content?: McpPart[];
    structuredContent?: unknown;
    isError?: boolean | undefined;
  }>;
}

interface McpPart {
  type: string;
  text?: string;
  uri?: string;
  resource?: { uri: string; text?: string };
}

interface McpTool {
  name: string;
  description?: string | undefined;
  inputSchema: unknown;
  outputSchema?: unknown;
  annotations?:
    | { readOnlyHint?: boolean | undefined; idempotentHint?: boolean | undefined }
    | undefined;
}

/** The options of `mcpDeclarations`. */
export interface McpOptions {
  /** Takes the server's word for which tools are safe to repeat. */
  trustAnnotations?: boolean | undefined;
}

const OPTIONS = optionKinds<McpOptions>({ trustAnnotations: "boolean" });
const MAX_PAGES = 100;
/** The run keeps the time, so the SDK's own minute is replaced by the longest wait that a timer takes. */
const NO_TIMEOUT = 2 ** 31 - 1;
/** JSON-RPC's codes for a request that was refused unread. */
const REFUSED = [-32600, -32601, -32602];

/** A server's tools, for a run's `tools`, under the names that `mcpDeclarations` gives them. */
export async function mcpTools<Tools extends object = Untyped["tools"]>(
  client: McpClient,
): Promise<Tools> {
  const tools = [...(await listed(client))].map(([name, tool]) => {
    const call: Tool<Record<string, unknown>, unknown> = async (argument, { signal }) => {
      if (hasBigInt(argument)) throw new Error("the MCP SDK can't send an integer past 2^53");
      const params = { name: tool.name, arguments: argument };
      const result = await client
        .callTool(params, { signal, timeout: NO_TIMEOUT })
        .catch((error) => {
          if (
            REFUSED.includes(error?.code) &&
            !/output schema|structured content/i.test(error.message)
          )
            throw error;
          // The server may have acted before the answer was lost.
          throw new ModelError(messageOf(error), { kind: "invalid_result" });
        });
      const { content = [], structuredContent } = result;
      const isDataAlone = content.length === 0 && structuredContent !== undefined;
      const text = isDataAlone ? toJson(structuredContent) : content.map(textOf).join("\n");
      if (result.isError) throw new Error(text);
      return tool.outputSchema ? structuredContent : text;
    };
    return [name, call];
  });
  return Object.fromEntries(tools);
}

/** A part's text, or else its kind and address. */
function textOf({ type, text, resource, uri = resource?.uri }: McpPart): string {
  return text ?? resource?.text ?? `[${uri ? `${type} ${uri}` : type}]`;
}

/**
 * A `tool` declaration for each of a server's tools. Each is irreversible, unless the host trusts
 * the server's word that it is safe to repeat.
 */
export async function mcpDeclarations(
  client: McpClient,
  options: McpOptions = {},
): Promise<string> {
  checkOptions(options, OPTIONS);
  const { trustAnnotations = false } = options;
  const tools = [...(await listed(client))].map(([name, tool]) => ({
    name,
    description: tool.description,
    input: tool.inputSchema,
    output: tool.outputSchema,
    readonly: trustAnnotations && tool.annotations?.readOnlyHint === true,
    idempotent: trustAnnotations && tool.annotations?.idempotentHint === true,
  }));
  return attempt(() => declareTools(toJson(tools)));
}

/** Every tool, by its name in a program. */
async function listed(client: McpClient): Promise<Map<string, McpTool>> {
  const tools = new Map<string, McpTool>();
  let cursor: string | undefined;
  for (let page = 0; page < MAX_PAGES; page++) {
    const listing = await client.listTools(cursor === undefined ? undefined : { cursor });
    for (const tool of listing.tools) {
      const name = toolName(tool.name);
      const other = tools.get(name)?.name;
      if (other !== undefined)
        throw misuse(
          `the server's tools \`${other}\` and \`${tool.name}\` would both be named \`${name}\``,
        );
      tools.set(name, tool);
    }
    cursor = listing.nextCursor;
    if (cursor === undefined) return tools;
  }
  throw misuse(`the server's list of tools has more than ${MAX_PAGES} pages`);
}
