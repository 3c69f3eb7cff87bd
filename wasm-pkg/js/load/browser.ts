// The module is inlined rather than fetched. Fetching needs a top-level await, which not every
// bundler accepts and during which a Worker drops its messages. Zstandard makes it a
// sixth smaller than gzip would, and the base 64 costs almost nothing once the server compresses it.
import { unpack } from "./unpack.js";

export default unpack(atob(WASM_PACKED));
