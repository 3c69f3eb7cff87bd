// Reads the files and folders that are dropped on the page, pasted into it, or picked.

/** Who gets them. */
export interface Receiver {
  opened(names: string[], texts: string[]): void;
  refused(reason: string): void;
}

/** As much as a link may hold. A journal may be larger, since it is not stored. */
const MAX_FILES = 200;
const MAX_BYTES = 4_000_000;
const MAX_JOURNAL_BYTES = 64_000_000;
/** What is taken from a folder: programs, configs, and the prompts that configs include. */
const WANTED = /\.(rdx|ya?ml|json|txt)$/i;
const SKIPPED = /^(\.|node_modules$|venv$|__pycache__$|package(-lock)?\.json$)/;

type Named = [name: string, file: File];

/** Hands over the files of a picker, as if they had been dropped. */
export function openPicked(picker: HTMLInputElement) {
  const detail = [...(picker.files ?? [])];
  // Otherwise picking the same files again would be no change.
  picker.value = "";
  window.dispatchEvent(new CustomEvent("picked", { detail }));
}

/** Gives the page's files to a receiver, until the signal is aborted. */
export function takeFiles(receiver: Receiver, signal: AbortSignal) {
  const open = async (sources: (File | FileSystemEntry)[]) => {
    try {
      const files: Named[] = [];
      for (const source of sources) await collect(source, "", files);
      const texts = await readAll(files.sort(([a], [b]) => (a < b ? -1 : 1)));
      if (signal.aborted) return;
      const names = files.map(([name]) => name);
      receiver.opened(names, texts);
    } catch (error) {
      if (!signal.aborted) receiver.refused((error as Error).message);
    }
  };
  const take = (event: Event, data: DataTransfer | null) => {
    const sources = [...(data?.items ?? [])].flatMap((item) => {
      const entry = item.webkitGetAsEntry();
      return (entry?.isDirectory ? entry : item.getAsFile()) ?? [];
    });
    if (sources.length === 0) return;
    event.preventDefault();
    // The editor would otherwise insert their text as well.
    event.stopPropagation();
    open(sources);
  };
  const over = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", event.type === "dragover");
  };
  const paste = (event: ClipboardEvent) => {
    // Text that is copied from a document often comes with a picture of itself.
    const files = [...(event.clipboardData?.files ?? [])];
    if (!files.some(({ type }) => type.startsWith("image/"))) take(event, event.clipboardData);
  };
  const options = { capture: true, signal };
  for (const type of ["dragover", "dragleave", "drop"] as const)
    addEventListener(type, over, options);
  addEventListener("drop", (event) => take(event, event.dataTransfer), options);
  addEventListener("paste", paste, options);
  addEventListener("picked", (event) => open((event as CustomEvent<File[]>).detail), options);
}

async function collect(source: File | FileSystemEntry, folder: string, files: Named[]) {
  const name = folder + source.name;
  if (source instanceof File) {
    files.push([name, source]);
  } else if (source.isDirectory) {
    const reader = (source as FileSystemDirectoryEntry).createReader();
    const next = () => new Promise<FileSystemEntry[]>((ok, no) => reader.readEntries(ok, no));
    for (let batch = await next(); batch.length > 0; batch = await next()) {
      for (const entry of batch) {
        if (!SKIPPED.test(entry.name)) await collect(entry, `${name}/`, files);
      }
    }
  } else if (WANTED.test(name)) {
    files.push([name, await new Promise((ok, no) => (source as FileSystemFileEntry).file(ok, no))]);
  }
  if (files.length > MAX_FILES) throw new Error(`at most ${MAX_FILES} files can be opened at once`);
}

function readAll(files: Named[]) {
  if (files.length === 0) throw new Error("there is no program or config among these files");
  const isJournal = files.length === 1 && files.every(([name]) => name.endsWith(".jsonl"));
  const limit = isJournal ? MAX_JOURNAL_BYTES : MAX_BYTES;
  if (files.reduce((sum, [, file]) => sum + file.size, 0) > limit) {
    throw new Error(
      `at most ${limit / 1e6} MB can be opened here; the \`redexa\` command takes more`,
    );
  }
  return Promise.all(files.map(read));
}

async function read([name, file]: Named) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  // Windows programs save "Unicode" as UTF-16, with a byte-order mark.
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`\`${name}\` is not text in UTF-8`);
  }
}
