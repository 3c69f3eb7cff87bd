/**
 * Bounds how many objects of a kind are in wasm memory. The garbage collector can't see that memory,
 * so would free it too late. An object that has been dropped is made again when it is next used.
 */
export class Residents {
  /** The way to drop each one, oldest first. */
  readonly #drops: (() => void)[] = [];

  constructor(private readonly most: number) {}

  /** Adds one, and drops the oldest if there are then too many. */
  add(drop: () => void) {
    if (this.#drops.push(drop) > this.most) this.#drops.shift()?.();
  }
}
