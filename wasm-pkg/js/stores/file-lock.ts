// Node has no `flock`, and a lock file outlives a killed holder. These locks are the kernel's own,
// so they go the moment that their process does.
import { builtin, hasCode } from "./node.js";

type Unlock = () => Promise<void>;

/** The `open` flag of macOS and the BSDs that takes an exclusive lock. */
const O_EXLOCK = 0x20;
/** The size of a socket address. Node's releases pad a shorter name in different ways. */
const ADDRESS_BYTES = 108;

/** Locks the file with this real path, unless it is locked already. */
export function lockFile(path: string): Promise<Unlock | undefined> {
  const name = `redexa-${builtin("node:crypto").createHash("sha256").update(path).digest("hex")}`;
  if (process.platform === "linux") return holdName(`\0${name}`.padEnd(ADDRESS_BYTES - 1, "-"));
  if (process.platform === "win32") return holdName(`\\\\?\\pipe\\${name}`);
  return holdOpen(`${path}.lock`);
}

/** Listens on an abstract socket or a named pipe: only one process can, and no file is made. */
function holdName(address: string): Promise<Unlock | undefined> {
  const server = builtin("node:net").createServer((socket) => socket.destroy());
  const unlock = () => new Promise<void>((closed) => server.close(() => closed()));
  return new Promise((resolve, reject) => {
    server.on("error", (e) => (hasCode(e, "EADDRINUSE") ? resolve(undefined) : reject(e)));
    server.listen({ path: address, exclusive: true }, () => resolve(unlock)).unref();
  });
}

async function holdOpen(path: string): Promise<Unlock | undefined> {
  const { open, constants } = builtin("node:fs/promises");
  try {
    const file = await open(path, constants.O_CREAT | constants.O_NONBLOCK | O_EXLOCK, 0o600);
    return () => file.close();
  } catch (error) {
    if (hasCode(error, "EAGAIN")) return undefined;
    throw error;
  }
}
