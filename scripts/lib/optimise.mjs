// How Cargo compiles wasm for release. `docs/performance.md` has the measurements behind it.

/**
 * The environment for a release build at an optimisation level: `s` to be quick and `z` to be small.
 *
 * A struct that LLVM does not copy inline is moved by `memory.copy`, which V8 runs as a call out of
 * wasm. SIMD halves the inline copies, and the quick level makes more of them inline.
 */
export function releaseEnv(level) {
  const flags = ["-Ctarget-feature=+simd128"];
  if (level === "s") flags.push("-Cllvm-args=-max-store-memcpy=10");
  return {
    ...process.env,
    CARGO_PROFILE_RELEASE_OPT_LEVEL: level,
    CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS: flags.join(" "),
  };
}
