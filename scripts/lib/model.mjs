// Installs llama.cpp and a small chat model into `.tools/model/`.
import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { root, run, say, stop, which } from "./shell.mjs";
import { toolsDir } from "./tools.mjs";

const MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";
const MODEL_FILES = ["config.json", "tokenizer.json", "model.safetensors"];
const LLAMA_CPP = "9222";

const folder = join(toolsDir, "model");

/** The path of `llama-server`: one on PATH, or one installed now. */
export function needLlamaServer() {
  const prefix = join(folder, "llama");
  const server = which("llama-server") ?? join(prefix, "bin/llama-server");
  if (existsSync(server)) return server;
  if (!which("micromamba")) stop("this needs `llama-server` (llama.cpp) or micromamba on PATH");
  say("Installing llama.cpp into .tools/ with micromamba (200 MB, once)");
  const target = ["-p", prefix, "-c", "conda-forge", `llama.cpp=${LLAMA_CPP}`];
  run("micromamba", ["create", "-y", "-q", ...target]);
  return server;
}

/** The path of the model's weights as a GGUF file, which is downloaded and converted if need be. */
export function needWeights() {
  const weights = join(folder, "smollm2-135m.gguf");
  if (existsSync(weights)) return weights;

  say(`Downloading ${MODEL} (Apache-2.0, 270 MB) and converting it, once`);
  const work = join(folder, "work");
  const bin = (program) => join(work, "python/bin", program);
  const [download, converted] = [join(work, "download"), join(work, "converted.gguf")];
  run("python3", ["-m", "venv", join(work, "python")]);
  run(bin("pip"), ["install", "-q", "--no-compile", "gguf==0.19.0", "huggingface_hub"]);
  run(bin("hf"), ["download", MODEL, ...MODEL_FILES, "--local-dir", download]);
  run(bin("python"), [join(root, "tests/model/to_gguf.py"), download, converted]);
  // The file gets its name last, so an interrupted install is not taken for a finished one.
  renameSync(converted, weights);
  rmSync(work, { recursive: true });
  return weights;
}
