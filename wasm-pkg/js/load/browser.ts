// The module is inlined rather than fetched. Fetching needs a top-level await, which not every
// bundler accepts and during which a Worker drops its messages. Deflating first means that the
// base 64 costs almost nothing once the server compresses it.
import { inflateSync, strToU8 } from "fflate";

export default inflateSync(strToU8(atob(WASM_DEFLATED), true));
