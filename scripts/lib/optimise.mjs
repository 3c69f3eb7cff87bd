// How Cargo compiles wasm for release. `docs/performance.md` has the measurements behind it.

/**
 * The environment for a release build at an optimisation level, with these options for LLVM.
 * SIMD halves the instructions that copy a struct.
 */
export function releaseEnv(level, llvmOptions = []) {
  const llvm = llvmOptions.map((option) => `-Cllvm-args=-${option}`);
  return {
    ...process.env,
    CARGO_PROFILE_RELEASE_OPT_LEVEL: level,
    CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS: ["-Ctarget-feature=+simd128", ...llvm].join(" "),
  };
}
