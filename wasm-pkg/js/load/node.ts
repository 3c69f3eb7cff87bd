// An `import` of node:fs would load its streams and promises too, which doubles the cold start.
const { readFileSync } = process.getBuiltinModule("node:fs");

export default readFileSync(`${import.meta.dirname}/${WASM_FILE}`);
