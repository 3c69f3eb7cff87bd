// `redexa`: the slim entry point, with the endpoints, the mock, the importers and the tools.
export * from "./adapters/ai-sdk.js";
export * from "./adapters/mcp.js";
export * from "./adapters/otel.js";
export * as build from "./build.js";
export * from "./check.js";
export * from "./diagram.js";
export {
  anthropic,
  type EndpointModel,
  type EndpointOptions,
  openai,
  openaiResponses,
} from "./endpoints.js";
export * from "./lambda.js";
export { type MockOptions, type MockReply, mock } from "./mock.js";
export * from "./slim.js";
export * from "./syntax.js";
