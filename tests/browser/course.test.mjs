import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { drive } from "./debugger.mjs";
import { audit, openPage, siteUrl } from "./site.mjs";

const LESSONS = readdirSync(new URL("../../static/lessons", import.meta.url)).length;

function course(page) {
  const lesson = page.getByRole("region", { name: "Lesson", exact: true });
  return {
    lesson,
    code: page.getByRole("textbox", { name: /^(Program|λ-term)$/ }),
    solution: () => lesson.locator("details pre").last().textContent(),
    async check(verdict) {
      await lesson.getByRole("button", { name: "Check" }).click();
      await lesson.getByRole("status").getByText(verdict).first().waitFor();
    },
  };
}

test("the course can be taken from start to end, and progress survives a reload", async (t) => {
  const page = await openPage(t);
  const { lesson, code, solution, check } = course(page);
  await page.getByRole("link", { name: "Course" }).click();
  for (let number = 1; number <= LESSONS; number++) {
    await lesson.getByText(`Lesson ${number} of ${LESSONS}`).waitFor();
    await check(/Not yet|There is an error/);
    await code.fill(await solution());
    await check("Passed.");
    if (number < LESSONS) await lesson.getByRole("link", { name: "Next", exact: true }).click();
  }
  await lesson.getByText("That is the whole course").waitFor();

  await page.goto(`${siteUrl}#course`);
  await page.reload();
  await lesson.getByText(`Lesson ${LESSONS} of`).waitFor();
  await lesson.getByText(`${LESSONS} passed`).waitFor();
  assert.equal(await drive(page).text(), await solution());
  await page.getByRole("link", { name: "Playground" }).click();
  await code.getByText("One model names the team").waitFor();
});

test("a lesson runs on its script, and a wrong answer is told what happened", async (t) => {
  const page = await openPage(t, "#course/guard");
  const { lesson, code, solution, check } = course(page);
  const { press, result } = drive(page);
  await press("Run");
  assert.equal(await result(), "Sure! The number is 4711.");
  await code.fill((await solution()).replace(", 2)", ", 1)"));
  await press("Run");
  assert.equal(await result(), "4711");
  await check("it calls extract × 2, but should call extract × 3.");
  const marks = await lesson.getByRole("img").evaluateAll((all) => all.map((it) => it.ariaLabel));
  assert.deepEqual(marks, ["met", "not met"]);
  await press("Restore");
  await press("Delete");
  await check("it calls extract, but");

  // A journal is replayed against the learner's program, and does not take its place.
  await press("Run");
  const [download] = await Promise.all([page.waitForEvent("download"), press("Save journal")]);
  await code.fill((await solution()).replace("alone", "only"));
  await page.getByLabel("Open journal").setInputFiles(await download.path());
  await page.getByRole("region", { name: "Result" }).getByText("diverged").waitFor();
  const program = { name: "a.rdx", mimeType: "text/plain", buffer: Buffer.from("let main = 1") };
  await page.getByLabel("Open journal").setInputFiles(program);
  await page.getByText("a lesson opens only journals").waitFor();
  assert.match(await drive(page).text(), /only/);
});

for (const [colorScheme, width] of [
  ["dark", 1440],
  ["light", 390],
]) {
  test(`the ${colorScheme} course fits ${width} px, and works by keyboard alone`, async (t) => {
    const options = { colorScheme, viewport: { width, height: 844 } };
    const page = await openPage(t, "#course/recursion", options);
    const { lesson, code, solution } = course(page);
    const tabTo = async (target, key = "Tab") => {
      for (let presses = 0; !(await target.evaluate((it) => it.matches(":focus"))); presses++) {
        assert(presses < 20, "the keyboard does not reach it");
        await page.keyboard.press(key);
      }
    };
    await tabTo(code);
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.insertText(await solution());
    await tabTo(lesson.getByRole("button", { name: "Check" }), "Shift+Tab");
    await page.keyboard.press("Enter");
    await lesson.getByText("Passed.").waitFor();
    await audit(page);
    await tabTo(lesson.getByRole("link", { name: "Next", exact: true }));
    await page.keyboard.press("Enter");
    await lesson.getByText("Lesson 6 of").waitFor();
    await tabTo(lesson.locator("summary").first(), "Shift+Tab");
    await page.keyboard.press("Enter");
    await audit(page);
  });
}

test("an address that names no lesson says so", async (t) => {
  const page = await openPage(t, "#course/nope");
  await page.getByRole("alert").getByText("no lesson at that address").waitFor();
  await page.getByRole("link", { name: "Next" }).click();
  await page.getByRole("alert").waitFor({ state: "detached" });
});
