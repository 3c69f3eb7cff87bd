// Drives the debugger by the names that a user sees.
import { openPage } from "./site.mjs";

/** A routed, guarded program. */
export const DESK = `agent classify: Str -> "billing" | "tech" { system: "Name the team." }
agent billing { system: "You answer billing questions." }
agent tech { system: "You fix things." }

let main = Route(classify, {
  billing: billing,
  tech: Guard(tech, \\reply. length(reply) < 20, 2),
})
`;

/** Opens the debugger, on a program and an input if they are given. */
export async function openDebugger(t, program, input = "hello", options = {}) {
  const view = drive(await openPage(t, "", options));
  await view.editor.waitFor();
  if (program !== undefined) {
    await view.page.getByRole("textbox", { name: "Input" }).fill(input);
    await view.editor.fill(program);
  }
  return view;
}

/** The parts of a page that shows the debugger. */
export function drive(page) {
  const button = (name) => page.getByRole("button", { name, exact: true });
  const region = (name) => page.getByRole("region", { name, exact: true });
  const editor = page.getByRole("textbox", { name: "Program" });
  const graph = region("Transition graph");
  const view = {
    page,
    button,
    region,
    editor,
    graph,
    press: (name) => button(name).click(),
    text: async () => (await editor.locator(".cm-line").allTextContents()).join("\n"),
    frames: (within = region("Continuation")) => within.locator(".frame strong").allTextContents(),
    node: () => graph.locator(".node[aria-current] .label").textContent(),
    reached: () => graph.locator(".node.reached:not(.junction) .label").allTextContents(),
    rule: () =>
      page.getByRole("group", { name: "Current step" }).locator(".badge").first().textContent(),
    cursor: async () => Number(await page.getByRole("slider", { name: "Timeline" }).inputValue()),
    result: () => region("Result").locator("pre, [role=alert]").textContent(),

    /** Presses Step until a step has this rule. */
    async stepTo(rule) {
      do {
        const next = (await view.cursor()) + 1;
        await view.press("Step");
        await page.getByText(`Step ${next} of`).waitFor();
      } while ((await view.rule()) !== rule);
    },

    /** Chooses who answers, and fills in the dialog's fields. */
    async configure(mode, fields = {}) {
      await page.getByRole("button", { name: "Model settings" }).click();
      await page.getByRole("radio", { name: mode, exact: true }).check();
      for (const [name, value] of Object.entries(fields)) {
        await page.getByRole("dialog").getByLabel(name, { exact: true }).fill(value);
      }
      await view.press("Save");
    },
  };
  return view;
}
