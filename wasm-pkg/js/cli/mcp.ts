// `redexa mcp`.
import { mcpDeclarations } from "../adapters/mcp.js";
import { messageOf, misuse } from "../error.js";
import { version } from "../index.js";
import { command, EXIT } from "./command.js";
import { printJson, printResult } from "./terminal.js";

/** `redexa mcp`. */
export const mcp = command({
  summary: "Print the `tool` declarations of an MCP server",
  operands: "SERVER...",
  details:
    "SERVER is a URL, or a command and its arguments. It needs the package @modelcontextprotocol/client.",
  options: {
    "trust-annotations": { help: "Take the server's word for which tools are safe to repeat" },
  },
  examples: ["redexa mcp http://localhost:3000/mcp", "redexa mcp -- node server.mjs --verbose"],
  async run([server = "", ...args], { "trust-annotations": trustAnnotations, json }) {
    const [{ Client, StreamableHTTPClientTransport }, { StdioClientTransport }] = await Promise.all(
      [import("@modelcontextprotocol/client"), import("@modelcontextprotocol/client/stdio")],
    ).catch(() => {
      throw misuse(
        "`redexa mcp` needs the MCP SDK: run `npm install @modelcontextprotocol/client`",
      );
    });
    const client = new Client({ name: "redexa", version });
    try {
      const isUrl = /^https?:\/\//.test(server);
      await client.connect(
        isUrl
          ? new StreamableHTTPClientTransport(new URL(server))
          : new StdioClientTransport({ command: server, args }),
      );
      const text = await mcpDeclarations(client, { trustAnnotations });
      if (json) printJson({ format: "source", text });
      else printResult(text);
      return EXIT.fine;
    } catch (error) {
      throw misuse(`could not list the server's tools: ${messageOf(error)}`);
    } finally {
      await client.close();
    }
  },
});
