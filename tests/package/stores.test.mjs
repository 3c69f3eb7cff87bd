import assert from "node:assert/strict";
import {
  appendFileSync,
  existsSync,
  readdirSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileStore, memoryStore } from "redexa";
import { scratch } from "./support/process.mjs";

const makers = { memory: () => memoryStore(), file: (t) => fileStore(join(scratch(t), "log")) };

for (const [name, make] of Object.entries(makers)) {
  test(`a ${name} store appends and replaces, for one writer at a time`, async (t) => {
    const store = make(t);
    assert.equal(await store.read(), "");
    const writer = await store.acquire();
    await assert.rejects(store.acquire(), { kind: "conflict" });
    await writer.append("λ1\n", false);
    await writer.append("2\n", true);
    assert.equal(await store.read(), "λ1\n2\n");
    await writer.replace("3\n");
    await writer.append("4\n", true);
    await writer.release();
    assert.equal(await store.read(), "3\n4\n");
    await (await store.acquire()).release();
  });
}

test("a file is private, is made at the first write, and has no companions", async (t) => {
  const folder = scratch(t);
  const writer = await fileStore(join(folder, "log")).acquire();
  assert(!existsSync(join(folder, "log")));
  await writer.replace("text");
  await writer.release();
  assert.deepEqual(
    readdirSync(folder).filter((name) => name !== "log.lock"),
    ["log"],
  );
  assert.equal(statSync(join(folder, "log")).mode & 0o777, 0o600);
});

test("two names for one file share its lock", async (t) => {
  const folder = scratch(t, { log: "" });
  symlinkSync("log", join(folder, "alias"));
  const writer = await fileStore(join(folder, "log")).acquire();
  await assert.rejects(fileStore(join(folder, "alias")).acquire(), { kind: "conflict" });
  await writer.release();
});

test("a writer that the lock does not reach is noticed before the next write", async (t) => {
  const path = join(scratch(t), "log");
  const writer = await fileStore(path).acquire();
  appendFileSync(path, "theirs\n");
  await assert.rejects(writer.append("ours\n", true), { kind: "conflict" });
  await writer.release();
  assert.equal(await fileStore(path).read(), "theirs\n");
});

test("a file may end inside a character, but other bad bytes are refused with their line", async (t) => {
  const path = join(scratch(t), "log");
  writeFileSync(path, Buffer.from("one\nλ").subarray(0, -1));
  assert.equal(await fileStore(path).read(), "one\n");
  writeFileSync(path, Buffer.from("one\n\xff\nthree\n", "latin1"));
  await assert.rejects(fileStore(path).read(), { kind: "store", message: /line 2 is not UTF-8/ });
});
