import { messageOf, RedexaError } from "../error.js";
import { conflict, type Store } from "./store.js";

// Each append is one record of the object store, under the key [name, position].
const DATABASE_VERSION = 1;
const CHUNKS = "chunks";

/** A store in the browser's IndexedDB. It survives a reload, and tabs share it. */
export function indexedDBStore(name: string, database = "redexa"): Store {
  const chunks = () => IDBKeyRange.bound([name, 0], [name, Number.POSITIVE_INFINITY]);

  async function transact<T>(
    mode: IDBTransactionMode,
    durable: boolean,
    use: (store: IDBObjectStore) => IDBRequest<T>,
  ): Promise<T> {
    let connection: IDBDatabase | undefined;
    try {
      connection = await connect(database);
      const durability = durable ? "strict" : "relaxed";
      const transaction = connection.transaction(CHUNKS, mode, { durability });
      const request = use(transaction.objectStore(CHUNKS));
      return await new Promise((resolve, reject) => {
        transaction.oncomplete = () => resolve(request.result);
        transaction.onabort = () => reject(transaction.error);
      });
    } catch (cause) {
      const message = `IndexedDB failed for \`${name}\`: ${messageOf(cause)}`;
      throw new RedexaError("store", message, { cause });
    } finally {
      connection?.close();
    }
  }

  return {
    read: async () => (await transact("readonly", false, (s) => s.getAll(chunks()))).join(""),
    async acquire() {
      let position = 0;
      const release = await lock(JSON.stringify([database, name]));
      if (!release) throw conflict(`\`${name}\``);
      try {
        position = await transact("readonly", false, (store) => store.count(chunks()));
      } catch (error) {
        await release();
        throw error;
      }
      return {
        async append(text, durable) {
          await transact("readwrite", durable, (store) => store.add(text, [name, position]));
          position += 1;
        },
        async replace(text) {
          await transact("readwrite", true, (store) => {
            store.delete(chunks());
            return store.add(text, [name, 0]);
          });
          position = 1;
        },
        release,
      };
    },
  };
}

function connect(database: string): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(database, DATABASE_VERSION);
    request.onupgradeneeded = () => request.result.createObjectStore(CHUNKS);
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Takes a Web Lock, which the browser frees when its page goes. Gives the way to free it sooner. */
function lock(name: string): Promise<(() => Promise<void>) | undefined> {
  if (!globalThis.navigator?.locks) {
    const message = "an IndexedDB store needs Web Locks, which pages have on HTTPS and localhost";
    throw new RedexaError("store", message);
  }
  return new Promise((resolve, reject) => {
    const freed: Promise<unknown> = navigator.locks.request(name, { ifAvailable: true }, (held) => {
      if (!held) return resolve(undefined);
      return new Promise<void>((free) =>
        resolve(async () => {
          free();
          await freed;
        }),
      );
    });
    freed.catch(reject);
  });
}
