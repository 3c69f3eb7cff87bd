// Starts the playground. `playground.js` is wasm-bindgen's, and exists only during a build.
import { watchForCrash } from "./crash.js";
import start from "./playground.js";
import { fetchRest } from "./rest.js";

watchForCrash();
try {
  const module = fetch(new URL("playground_bg.wasm", import.meta.url));
  // A first visit to the bare address opens an example, which needs none of the rest.
  if (location.hash || navigator.serviceWorker?.controller) await fetchRest();
  await start({ module_or_path: module });
  await document.fonts.ready;
  requestAnimationFrame(() => setTimeout(loadForLater));
} catch (error) {
  document.querySelector(".loading").textContent = `Redexa could not start: ${error.message}`;
}

async function loadForLater() {
  performance.mark("interactive");
  await fetchRest();
  // Browsers offer service workers only over HTTPS and on loopback.
  await navigator.serviceWorker?.register("offline.js");
}
