// How fast the playground draws a step, and how it bears a run of a million steps.
// Each time runs from the event to the end of the frame that shows its effect.

const STEPS = 1_000_000;

/** A hundred stages of five nodes each, with a loop in every one. */
function wide() {
  const stages = Array.from({ length: 100 }, (_, index) => index);
  const agents = stages.map((index) => `agent a${index} {}\nagent b${index} {}`);
  const guards = stages.map((index) => `Guard(a${index} >> b${index}, ok, 1) >> brief`);
  return `${agents.join("\n")}
let ok = \\(text: Str). length(text) > 0
let brief = \\(text: Str). "brief"
let main = ${guards.join("\n  >> ")}`;
}

const LONG = {
  "no calls": `let main = Loop(\\(x: Str). x, \\x. false, ${STEPS / 5})`,
  "100,000 calls": `agent a {}\nlet main = Loop(a >> \\x. "x", \\x. false, ${STEPS / 10})`,
};

/** Gives the page the means to time itself. */
function equip() {
  const button = (name) => document.querySelector(`.toolbar [aria-label="${name}"]`);
  const slider = () => document.querySelector('[aria-label="Timeline"]');
  const afterFrame = () =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = resolve;
      port2.postMessage(null);
    });
  // Yew breaks off long work, so an effect may take more than one frame to show.
  const drawn = async (act, isShown) => {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    act();
    await Promise.resolve();
    while (!isShown()) await new Promise(requestAnimationFrame);
    await afterFrame();
    return performance.now() - start;
  };
  const shows = (step) => () =>
    document
      .querySelector(".timeline > span")
      .textContent.startsWith(`Step ${step.toLocaleString("en-US")} `);
  const sleep = (millis) => new Promise((resolve) => setTimeout(resolve, millis));

  /** Starts a timer. What it gives stops it, and gives the longest that it was kept waiting. */
  const watch = () => {
    let [longest, last] = [0, performance.now()];
    const pulse = setInterval(() => {
      [longest, last] = [Math.max(longest, performance.now() - last), performance.now()];
    });
    return async () => {
      await sleep(50);
      clearInterval(pulse);
      return longest;
    };
  };

  window.bench = {
    async step(count) {
      const times = [];
      for (let step = 1; step <= count; step++) {
        // The slider is the last thing that a step sets.
        times.push(
          await drawn(
            () => button("Step").click(),
            () => Number(slider().value) === step,
          ),
        );
      }
      return times;
    },

    /** The longest block during a whole run, and how long one Pause took. */
    async run() {
      const longestBlock = watch();
      let pause;
      button("Run").click();
      while (!document.querySelector(".result")) {
        await sleep(10);
        if (pause !== undefined || Number(slider().value) < 100_000) continue;
        pause = await drawn(
          () => button("Pause").click(),
          () => button("Run"),
        );
        const stopped = slider().max;
        await sleep(100);
        if (slider().max !== stopped) throw new Error("the run did not stop");
        button("Run").click();
      }
      return { longest: await longestBlock(), pause, steps: Number(slider().max) };
    },

    /** The longest block while the λ-term catches up with the run. */
    async term() {
      const [fold, longestBlock] = [document.querySelector(".lab-fold"), watch()];
      fold.open = true;
      while (!fold.querySelector(".term")) await sleep(10);
      fold.open = false;
      return longestBlock();
    },

    async seek(count) {
      const times = [];
      for (let turn = 1; turn <= count; turn++) {
        // The golden ratio spreads the targets evenly, and jumps both ways.
        const target = Math.floor(((turn * 0.6180339887) % 1) * Number(slider().max));
        const seek = () => {
          slider().value = target;
          slider().dispatchEvent(new InputEvent("input", { bubbles: true }));
        };
        times.push(await drawn(seek, shows(target)));
      }
      return times;
    },
  };
}

const quantile = (times, share) =>
  times.toSorted((a, b) => a - b)[Math.ceil(times.length * share) - 1];

/** Measures a page that shows the debugger. Each row is a label, a figure, its unit and its target. */
export async function rows(page) {
  const open = async (program, label) => {
    // Filling the editor would replace only the lines that it has on show.
    await page.getByRole("textbox", { name: "Program" }).press("ControlOrMeta+a");
    await page.keyboard.insertText(program);
    await page.locator(".node", { hasText: label }).first().waitFor();
  };
  const time = (label, figure, target) => ({ label, figure, unit: "ms", target });
  await page.evaluate(equip);

  await open(wide(), "b99");
  const nodes = await page.locator(".node").count();
  const steps = await page.evaluate("bench.step(600)");
  const found = [
    time(`A step with ${nodes} nodes, median`, quantile(steps, 0.5), 16),
    time(`A step with ${nodes} nodes, 95th percentile`, quantile(steps, 0.95), 16),
  ];
  for (const [kind, program] of Object.entries(LONG)) {
    await open(program, `Loop ≤ ${program.match(/(\d+)\)$/)[1]}`);
    const { longest, pause, steps } = await page.evaluate("bench.run()");
    if (steps < STEPS) throw new Error(`the run took only ${steps} steps`);
    const term = await page.evaluate("bench.term()");
    const seeks = await page.evaluate("bench.seek(100)");
    found.push(
      time(`A million steps, ${kind}: longest block`, longest, 50),
      time(`A million steps, ${kind}: longest block on opening the λ-term`, term, 50),
      time(`A million steps, ${kind}: Pause`, pause, 50),
      time(`A million steps, ${kind}: slowest of 100 seeks`, quantile(seeks, 1), 100),
    );
  }
  return found;
}
