// Finds Firefox for the playground's smoke test, or installs it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { run, say, stop, which } from "./shell.mjs";
import { toolsDir } from "./tools.mjs";

const NAMES = ["firefox-esr", "firefox"];
const ON_MACOS = "/Applications/Firefox.app/Contents/MacOS/firefox";

/** The browser's path: the `FIREFOX` variable, one that is installed, or one installed now. */
export function findFirefox() {
  const own = join(toolsDir, "firefox/bin/firefox");
  const found =
    process.env.FIREFOX ?? NAMES.map(which).find(Boolean) ?? [ON_MACOS, own].find(existsSync);
  if (found) return found;

  if (process.getuid?.() === 0 && which("apt-get")) {
    say("Installing Firefox with apt-get");
    run("apt-get", ["update", "-q"]);
    run("apt-get", ["install", "-qy", "--no-install-recommends", "firefox-esr"]);
    return which("firefox-esr");
  }

  if (!which("micromamba")) stop("the browser tests need Firefox; install it, or set FIREFOX");
  say("Installing Firefox into .tools/ with micromamba");
  const prefix = join(toolsDir, "firefox");
  run("micromamba", ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", "firefox"]);
  return own;
}

/**
 * Starts a headless Firefox under Puppeteer, since Playwright drives only its own build of it. The
 * caller closes it.
 */
export async function launchFirefox() {
  const { launch } = await import("puppeteer-core");
  const defaultViewport = { width: 1440, height: 900 };
  return launch({ browser: "firefox", executablePath: findFirefox(), defaultViewport });
}
