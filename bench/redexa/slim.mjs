import { compile, memoryStore } from "redexa/slim";
import { workloads } from "./workloads.mjs";

export const { chain, loop, fanout, router, nest, history } = workloads({ compile, memoryStore });
