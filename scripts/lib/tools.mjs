// Installs the build tools into `.tools/` and `node_modules/`, and puts them on PATH.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { root, run, say, stop, which } from "./shell.mjs";

const RUST = "1.96";
const TRUNK = "0.21.14";
const BINARYEN = "121";
const CARGO_FUZZ = "0.13.2";
const WASM_BINDGEN = "0.2.132";

export const WASM_TARGET = "wasm32-unknown-unknown";
export const toolsDir = join(root, ".tools");

const condaDir = join(toolsDir, "env");
const rustupDir = join(toolsDir, "rustup");
const binaryenDir = join(toolsDir, "binaryen");

process.env.PATH = [
  join(toolsDir, "bin"),
  join(condaDir, "bin"),
  join(binaryenDir, "node_modules/.bin"),
  join(root, "node_modules/.bin"),
  process.env.PATH,
].join(delimiter);

/** Installs Rust with the wasm target, and wasm-opt. */
export function needRust() {
  if (existsSync(join(condaDir, "bin/cargo"))) return;
  if (which("micromamba")) installWithMicromamba();
  else if (which("rustup")) installWithRustup();
  else stop("building Redexa needs micromamba or rustup on PATH; see https://rustup.rs");
}

/** Installs everything that building the package needs. */
export function needPackageTools() {
  needNodeModules();
  needRust();
  needCrate("wasm-bindgen-cli", "wasm-bindgen", WASM_BINDGEN);
}

/** Installs everything that building the site needs. */
export function needSiteTools() {
  needPackageTools();
  if (!existsSync(join(condaDir, "bin/trunk"))) needCrate("trunk", "trunk", TRUNK);
  // Trunk is offline, so that it uses these tools, and it passes that on to Cargo.
  run("cargo", ["fetch", "--locked"]);
}

/** Installs everything that fuzzing needs, but for a C++ compiler. */
export function needFuzzTools() {
  needRust();
  needCrate("cargo-fuzz", "cargo-fuzz", CARGO_FUZZ);
}

/** Installs the npm packages that `folder` locks, unless they are there at the right versions. */
export function needNodeModules(folder = root) {
  const readJson = (...path) => JSON.parse(readFileSync(join(folder, ...path), "utf8"));
  const { packages } = readJson("package-lock.json");
  const { dependencies, devDependencies } = packages[""];
  const isCurrent = (name) => {
    const path = `node_modules/${name}`;
    if (!existsSync(join(folder, path, "package.json"))) return false;
    return readJson(path, "package.json").version === packages[path].version;
  };
  if (Object.keys({ ...dependencies, ...devDependencies }).every(isCurrent)) return;
  say("Installing npm packages");
  run("npm", ["ci", "--ignore-scripts", "--include=dev"], { cwd: folder });
}

function installWithMicromamba() {
  say(`Installing Rust ${RUST}, Trunk, Binaryen and Node 22 into .tools/ with micromamba`);
  const packages = [
    `rust=${RUST}`,
    `rust-std-${WASM_TARGET}=${RUST}`,
    `trunk=${TRUNK}`,
    `binaryen=${BINARYEN}`,
    "nodejs=22",
  ];
  run("micromamba", ["create", "-y", "-q", "-p", condaDir, "-c", "conda-forge", ...packages]);
}

function installWithRustup() {
  Object.assign(process.env, { RUSTUP_HOME: rustupDir, RUSTUP_TOOLCHAIN: RUST });
  if (existsSync(join(binaryenDir, "node_modules/.bin/wasm-opt"))) return;
  say(`Installing Rust ${RUST} with rustup, and Binaryen with npm, into .tools/`);
  const parts = ["--profile=minimal", "--component=clippy,rustfmt", `--target=${WASM_TARGET}`];
  run("rustup", ["toolchain", "install", RUST, "--no-self-update", ...parts]);
  run("npm", ["install", "--prefix", binaryenDir, `binaryen@${BINARYEN}`]);
}

function needCrate(crate, program, version) {
  if (spawnSync(program, ["--version"], { encoding: "utf8" }).stdout?.includes(version)) return;
  say(`Building ${program} ${version} into .tools/ (a few minutes, once)`);
  // A debug build is ready a minute sooner, and these programs run for only a second or two.
  const flags = ["--locked", "--debug", "--force", "--bin", program, "--root", toolsDir];
  run("cargo", ["install", `${crate}@${version}`, ...flags], {
    env: { ...process.env, CARGO_PROFILE_DEV_DEBUG: "false" },
  });
}
