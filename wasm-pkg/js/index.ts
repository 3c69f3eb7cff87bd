// `redexa`: the slim entry point, with the importers, the adapters, the builder and the λ tools.
export * from "./adapters/ai-sdk.js";
export * from "./adapters/mcp.js";
export * from "./adapters/otel.js";
export * as build from "./build.js";
export * from "./diagram.js";
export * from "./lambda.js";
export * from "./slim.js";
export * from "./syntax.js";
