// workerd forbids compiling wasm from bytes, and imports it as a compiled module instead.
export { default } from "redexa.wasm";
