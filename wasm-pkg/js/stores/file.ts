import type { FileHandle } from "node:fs/promises";
import { lockFile } from "./file-lock.js";
import { builtin, hasCode } from "./node.js";
import { conflict, type Store, type StoreWriter, storing } from "./store.js";

/** Journals hold prompts and replies, so only their owner may read them. */
const PRIVATE = 0o600;

/** A store in one file, for Node. The file is made at the first write. */
export function fileStore(path: string): Store {
  const absolute = builtin("node:path").resolve(path);
  return {
    read: () => storing(`read \`${path}\``, () => readText(absolute)),
    acquire: () => storing(`open \`${path}\``, async () => acquire(await realPath(absolute), path)),
  };
}

async function unlessMissing<T>(pending: Promise<T>): Promise<T | undefined> {
  try {
    return await pending;
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw error;
  }
}

async function readText(path: string): Promise<string> {
  const bytes = await unlessMissing(builtin("node:fs/promises").readFile(path));
  if (!bytes) return "";
  try {
    // `stream` lets the file end in the middle of a character, as a torn write may.
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: true });
  } catch {
    const { isUtf8 } = builtin("node:buffer");
    const lines = bytes.toString("latin1").split("\n");
    const index = lines.findIndex((line) => !isUtf8(Buffer.from(line, "latin1")));
    throw new Error(`line ${index + 1} is not UTF-8 text`);
  }
}

/** The path with its links followed, so that two names for one file share a lock. */
async function realPath(path: string): Promise<string> {
  const { realpath } = builtin("node:fs/promises");
  const { basename, dirname, join } = builtin("node:path");
  return (
    (await unlessMissing(realpath(path))) ?? join(await realpath(dirname(path)), basename(path))
  );
}

async function acquire(path: string, name: string): Promise<StoreWriter> {
  const { open, rename, stat } = builtin("node:fs/promises");
  const unlock = await lockFile(path);
  if (!unlock) throw conflict(`\`${name}\``);

  let file: FileHandle | undefined;
  let size = 0;
  try {
    size = (await unlessMissing(stat(path)))?.size ?? 0;
  } catch (error) {
    await unlock();
    throw error;
  }

  // The lock does not reach other machines or containers, but a writer there changes the size.
  async function expectSize(handle: FileHandle) {
    if ((await handle.stat()).size !== size) throw conflict(`\`${name}\``);
  }

  async function close() {
    await file?.close();
    file = undefined;
  }

  return {
    append: (text, durable) =>
      storing(`write \`${name}\``, async () => {
        if (!file) {
          file = await open(path, "a", PRIVATE);
          await syncFolder(path);
        }
        await expectSize(file);
        await file.appendFile(text);
        size += Buffer.byteLength(text);
        if (!durable) return;
        await file.datasync();
        await expectSize(file);
      }),
    replace: (text) =>
      storing(`write \`${name}\``, async () => {
        await close();
        const draft = `${path}.${crypto.randomUUID()}.tmp`;
        await builtin("node:fs/promises").writeFile(draft, text, { mode: PRIVATE, flush: true });
        await rename(draft, path);
        await syncFolder(path);
        size = Buffer.byteLength(text);
      }),
    release: () => close().finally(unlock),
  };
}

/** Makes a file's name as durable as its content. Windows does so itself, and can't open a folder. */
async function syncFolder(path: string) {
  if (process.platform === "win32") return;
  const folder = await builtin("node:fs/promises").open(builtin("node:path").dirname(path), "r");
  await folder.sync().finally(() => folder.close());
}
