// From a key press in a program of 1,000 lines to the frame that shows its errors.

const KEYS = 40;

/** A hundred blocks of ten lines, of which `main` uses every one. */
function program() {
  const block = (n) => `// Stage ${n} routes a ticket, and retries a long answer.
type Ticket${n} = { text: Str, urgent: Bool }
tool find${n}: Str -> Ticket${n} readonly
agent sort${n}: Str -> "a" | "b" { system: "Name the team." }
agent reply${n} { system: "Answer briefly.", max_tokens: 200 }
let short${n} = \\(text: Str). length(text) < ${100 + n}
let route${n} = Route(sort${n}, { a: Guard(reply${n}, short${n}, 2), b: trim })
flow stage${n}(query: Str) -> Str =
  let ticket = find${n}(${n > 0 ? `stage${n - 1}(query)` : "query"}) in
  if ticket.urgent then route${n}(ticket.text) else "Later: {{ticket.text}}"
`;
  return `${Array.from({ length: 100 }, (_, n) => block(n)).join("")}let main = stage99`;
}

/** In the page: the time from the next key press until a frame shows that there is an error or none. */
function watch(wantsError) {
  const shows = () =>
    Boolean(document.querySelector(".editor").shadowRoot.querySelector(".cm-lintRange-error")) ===
      wantsError && Boolean(document.querySelector(".problem.error")) === wantsError;
  window.latency = new Promise((resolve) => {
    const pressed = ({ timeStamp }) => {
      // A message that is posted during a frame arrives once the frame is laid out and painted.
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve(performance.now() - timeStamp);
      const frame = () => (shows() ? port2.postMessage(0) : requestAnimationFrame(frame));
      requestAnimationFrame(frame);
    };
    addEventListener("keydown", pressed, { once: true, capture: true });
  });
}

export async function rows(page) {
  const buffer = Buffer.from(program());
  await page
    .getByLabel("Open files")
    .setInputFiles({ name: "long.rdx", mimeType: "text/plain", buffer });
  const editor = page.getByRole("textbox", { name: "Program" });
  await editor.getByText("Stage 0 routes").waitFor();
  await editor.press("ControlOrMeta+End");
  const [breaking, mending] = [[], []];
  for (let press = 0; press < KEYS; press++) {
    const breaks = press % 2 === 0;
    await page.evaluate(watch, breaks);
    await page.keyboard.press(breaks ? "x" : "Backspace");
    (breaks ? breaking : mending).push(await page.evaluate("window.latency"));
    // A brisk typist's pace.
    await page.waitForTimeout(150);
  }
  const row = (label, times, share) => ({
    label: `A key in 1,000 lines, until ${label}`,
    figure: times.sort((a, b) => a - b)[Math.floor(times.length * share)],
    unit: "ms",
    target: 50,
  });
  return [
    row("its error shows, median", breaking, 0.5),
    row("its error shows, 90th percentile", breaking, 0.9),
    row("its error is gone, median", mending, 0.5),
  ];
}
