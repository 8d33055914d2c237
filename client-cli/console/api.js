// The page's way to `phonectl console`.

const stored = "phoned-console-key";

/** The key that came with the link, or else the one from an earlier visit. The link leaves the address bar. */
export function takeKey() {
  const meta = document.querySelector("meta[name=key]");
  const fresh = meta?.getAttribute("content");
  meta?.remove();
  if (fresh) localStorage.setItem(stored, fresh);
  history.replaceState(null, "", "/");
}

/** The console does not know this page's key. */
export class Locked extends Error {}

/** A daemon's refusal. */
export class Refusal extends Error {
  /** @param {Failure} failure */
  constructor(failure) {
    super(failure.message);
    this.reason = failure.reason;
  }
}

/**
 * @param {string} path
 * @param {RequestInit} options
 */
async function request(path, options) {
  const response = await fetch(`/api/${path}`, {
    ...options,
    headers: { "console-key": localStorage.getItem(stored) ?? "" },
  });
  if (response.status === 401) throw new Locked("this page needs a new link");
  if (response.status === 409) throw new Refusal((await response.json()).error);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * @template {keyof Replies} Name
 * @param {string} phone
 * @param {Name} name
 * @param {object} [message]
 * @param {boolean} [isOfBackground] Reads the background display.
 * @returns {Promise<Replies[Name]>}
 */
export async function call(phone, name, message = {}, isOfBackground = false) {
  const options = { method: "POST", body: JSON.stringify(message) };
  return (await request(`${displayPath(phone, isOfBackground)}/${name}`, options)).json();
}

/**
 * @param {string} phone
 * @param {boolean} isOfBackground
 */
export function displayPath(phone, isOfBackground) {
  return `phones/${encodeURIComponent(phone)}${isOfBackground ? "/background" : ""}`;
}

/**
 * Hands on each line of a stream, until it ends or fails.
 * @template Line
 * @param {string} path
 * @param {(line: Line) => void} onLine
 * @param {AbortSignal} [signal]
 */
export async function follow(path, onLine, signal) {
  const { body } = await request(path, { signal });
  let rest = "";
  // Not every browser can iterate over a stream.
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) onLine(JSON.parse(line));
  }
}

/** @param {number} milliseconds */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * Runs `work` one at a time, with a rest after each. Whatever is asked for meanwhile becomes one more run.
 * @param {number} restMilliseconds
 * @param {() => Promise<void>} work
 */
export function throttled(restMilliseconds, work) {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    while (isWanted) {
      isWanted = false;
      // The page says elsewhere that a daemon is lost, and asks again when it is back.
      await work().catch(() => {});
      await sleep(restMilliseconds);
    }
    isRunning = false;
  };
}
