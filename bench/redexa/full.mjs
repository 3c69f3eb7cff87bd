import { compile, memoryStore } from "redexa";
import { workloads } from "./workloads.mjs";

export const { chain, loop, fanout, router, nest, history } = workloads({ compile, memoryStore });
