// `redexa`: the slim entry point, with the importers and the λ tools.
export * from "./lambda.js";
export * from "./slim.js";
