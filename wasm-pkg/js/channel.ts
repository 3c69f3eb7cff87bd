/** A queue with one reader, who gets each item in its own async context and not the writer's. */
export class Channel<T> {
  #items: T[] = [];
  #isClosed = false;
  #wake = () => {};

  /** Adds an item, unless the channel is closed. */
  push(item: T) {
    if (!this.#isClosed) this.#items.push(item);
    this.#wake();
  }

  /** Ends the reader's loop, once it has had the items so far. */
  readonly close = () => {
    this.#isClosed = true;
    this.#wake();
  };

  async *[Symbol.asyncIterator]() {
    try {
      while (!this.#isClosed || this.#items.length > 0) {
        if (this.#items.length === 0) {
          await new Promise<void>((resolve) => {
            this.#wake = resolve;
          });
        }
        yield* this.#items.splice(0);
      }
    } finally {
      this.close();
    }
  }
}
