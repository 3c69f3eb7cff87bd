// The floor for checkpointing: hand-written, storing only what each step added.
export const history =
  (n, { model }) =>
  async (v) => {
    const messages = [],
      log = [];
    while (messages.length < n) {
      v = await model(v);
      messages.push(v);
      log.push(JSON.stringify({ append: v }));
    }
    return { messages, storedBytes: () => Buffer.byteLength(log.join("")) };
  };
