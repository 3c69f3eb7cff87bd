// The wasm bindings, ready to call. Import them from here, never from "#bindings".
import { initSync } from "#bindings";
import module from "#module";

initSync({ module });

export * from "#bindings";
