import start from "./playground.js";

try {
  await start();
} catch (error) {
  document.querySelector(".loading").textContent = `Redexa could not start: ${error.message}`;
}
