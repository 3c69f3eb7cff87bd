// Finds Chromium for the browser tests, or installs it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { run, say, which } from "./shell.mjs";
import { toolsDir } from "./tools.mjs";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** The browser's path: the `CHROMIUM` variable, one on PATH, or one installed now. */
export async function findChromium() {
  const found = process.env.CHROMIUM ?? NAMES.map(which).find(Boolean);
  if (found) return found;

  if (process.getuid?.() === 0 && which("apt-get")) {
    say("Installing Chromium with apt-get");
    run("apt-get", ["update", "-q"]);
    run("apt-get", ["install", "-qy", "--no-install-recommends", "chromium", "fonts-dejavu-core"]);
    return which("chromium");
  }

  process.env.PLAYWRIGHT_BROWSERS_PATH = join(toolsDir, "browsers");
  const path = (await import("playwright-core")).chromium.executablePath();
  if (!existsSync(path)) {
    say("Installing Chromium into .tools/ with Playwright");
    run("playwright-core", ["install", "--no-shell", "chromium"]);
  }
  return path;
}

/** Starts a headless Chromium under Playwright. The caller closes it. */
export async function launchChromium(args = []) {
  const executablePath = await findChromium();
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath, args });
}
