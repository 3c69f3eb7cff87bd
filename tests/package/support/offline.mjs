// Loaded before a sample of the manual, whose endpoints are real ones that no test may call.
globalThis.fetch = async (url) => {
  throw new Error(`a sample tried to call ${url.url ?? url}`);
};
