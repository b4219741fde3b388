// Requests to the app's routes.
const TIMEOUT_MS = 20_000;

export const address = (path) => new URL(`../${path}`, import.meta.url).href;
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export class Refusal extends Error {
  constructor(status, code, message) {
    super(message);
    this.status = status;
    this.code = code;
  }

  get passes() {
    return this.code === "offline" || this.status === 429 || this.status >= 500;
  }
}

// Resolves only with the app's own answer: a proxy's error page or a dropped reply is "offline".
export async function request(path, read, options = {}, timeout = TIMEOUT_MS) {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), timeout);
  try {
    const response = await fetch(address(path), { ...options, signal: abort.signal });
    if (response.ok) return await read(response);
    const { error, message } = await response.json();
    throw new Refusal(response.status, typeof message === "string" && error ? error : "offline", message);
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal(0, "offline", String(error));
  } finally {
    clearTimeout(timer);
  }
}

export function post(path, body) {
  const headers = { "content-type": "application/json" };
  return request(path, (response) => response.json(), { method: "POST", headers, body: JSON.stringify(body) });
}

// Tries until the attempt succeeds or is refused for good.
export async function persist(attempt, onDelay = () => {}) {
  for (let wait = 500; ; wait = Math.min(2 * wait, 5000)) {
    try {
      return await attempt();
    } catch (error) {
      if (!error.passes) throw error;
      onDelay(error);
      await sleep(wait * (0.5 + Math.random()));
    }
  }
}
