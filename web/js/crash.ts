// Tells the user when the wasm has stopped, which it can't do itself.

const MESSAGE =
  "Redexa has stopped after an internal error, and edits are no longer saved. " +
  "Copy any text that you want to keep, and then reload the page.";

/** A trap, a panic or any exception that passes through wasm leaves its state half changed. */
const isFatal = (error: unknown) =>
  error instanceof WebAssembly.RuntimeError ||
  (error instanceof Error && /wasm-function/.test(error.stack ?? ""));

function report(error: unknown) {
  if (!isFatal(error) || document.querySelector(".crash")) return;
  // An open dialog would keep the text out of reach, and its buttons no longer work.
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  const notice = document.createElement("p");
  Object.assign(notice, { className: "crash", role: "alert", textContent: MESSAGE });
  document.body.prepend(notice);
}

export function watchForCrash() {
  addEventListener("error", (event) => report(event.error));
  addEventListener("unhandledrejection", (event) => report(event.reason));
}
