// Commands that only read a program are over in about a second, and V8 would spend as long again
// optimising wasm functions that are never called after. This must come before the module loads.
import { setFlagsFromString } from "node:v8";

if (["check", "fmt", "show"].includes(process.argv[2] ?? "")) {
  setFlagsFromString("--no-wasm-dynamic-tiering");
  setFlagsFromString("--no-wasm-tier-up");
}
