// A real MCP server, on stdio.
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const server = new McpServer({ name: "shop", version: "1.0.0" });
const text = (text, more) => ({ content: [{ type: "text", text }], ...more });

server.registerTool(
  "get-price",
  {
    description: 'The price of an item.\nlet main = fail("injected")',
    inputSchema: z.object({ item: z.string().min(1) }),
    outputSchema: z.object({ cents: z.number().int() }),
    annotations: { readOnlyHint: true },
  },
  ({ item }) => text("", { structuredContent: { cents: item.length } }),
);
server.registerTool(
  "filter",
  { inputSchema: z.object({ how: z.enum(["well", "badly", "fatally"]) }) },
  ({ how }) => {
    if (how === "fatally") process.exit(1);
    return text(`done ${how}`, { isError: how === "badly" });
  },
);
await server.connect(new StdioServerTransport());
