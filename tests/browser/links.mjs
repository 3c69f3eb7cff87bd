// Makes and reads share links, apart from the page's own code.
import { deflateSync, inflateSync } from "node:zlib";

/** The fragment that holds a value. */
export const pack = (value) => `#v1/${deflateSync(JSON.stringify(value)).toString("base64url")}`;

/** The value in a link. */
export const unpack = (link) =>
  JSON.parse(inflateSync(Buffer.from(link.split("#v1/")[1], "base64url")));

/** Takes a link from the Share dialog. */
export async function share(page, { replies = false } = {}) {
  await page.getByRole("button", { name: "Share" }).click();
  if (replies) await page.getByLabel("Include the replies").check();
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  return link;
}
