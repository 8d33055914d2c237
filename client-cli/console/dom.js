// Builds the page's elements. Text only ever goes in as text nodes, so no label, name or note can become markup.

import { duration } from "./words.js";

/** @typedef {Node | string | false | undefined} Child */

const TOAST_MILLISECONDS = 6000;

/**
 * Characters that could reorder or hide their neighbours are written out.
 * @param {string} text
 */
export function plain(text) {
  const escaped = (/** @type {string} */ found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/(?![\n\t])[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, escaped);
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((it) => (typeof it === "string" ? plain(it) : it || [])));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  fill(made, ...children);
  return made;
}

/**
 * @param {string} label
 * @param {string} className
 * @param {() => void} onPress
 * @param {string} [subject] For a screen reader, what the button is about.
 */
export function button(label, className, onPress, subject) {
  const made = element("button", className, label);
  made.type = "button";
  made.addEventListener("click", onPress);
  if (subject) made.ariaLabel = `${label} ${plain(subject)}`;
  return made;
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function byIdAs(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${id}`);
  return found;
}

/** @param {string} id */
export function byId(id) {
  return byIdAs(id, HTMLElement);
}

/**
 * A length of time that goes on counting, up from a moment in the past or down to one to come.
 * @param {number} moment
 */
export function clock(moment) {
  const made = element("span", "clock");
  Object.assign(made.dataset, { moment, direction: moment > Date.now() ? -1 : 1 });
  tick(made);
  return made;
}

/** @param {HTMLElement} shown */
function tick(shown) {
  const passed = (Date.now() - Number(shown.dataset.moment)) * Number(shown.dataset.direction);
  shown.textContent = duration(Math.max(0, Math.round(passed / 1000)));
}

setInterval(() => {
  for (const shown of document.querySelectorAll("span.clock")) if (shown instanceof HTMLElement) tick(shown);
}, 1000);

/** As on the phone: long enough for someone who was about to click what lay there to see the button and hold back. */
const ARMING_MILLISECONDS = 700;
/** @type {WeakMap<Element, number>} */
const armingTimers = new WeakMap();

/**
 * Has the buttons in `area` take no press for a moment, since another one, or one for another agent, may now be under
 * the pointer. Each press meanwhile starts the moment again.
 * @param {Element} area
 */
export function disarm(area) {
  area.ariaDisabled = "true";
  clearTimeout(armingTimers.get(area));
  armingTimers.set(
    area,
    setTimeout(() => area.removeAttribute("aria-disabled"), ARMING_MILLISECONDS),
  );
}

document.addEventListener(
  "click",
  (event) => {
    const pressed = event.target instanceof Element ? event.target.closest("button") : null;
    const area = pressed?.closest("[aria-disabled=true]");
    if (!area) return;
    event.preventDefault();
    event.stopPropagation();
    disarm(area);
  },
  { capture: true },
);

let toastTimer = 0;

/**
 * Does something for the owner, and tells them how it went.
 * @param {Promise<unknown>} work
 * @param {string} done
 */
export async function act(work, done) {
  const toast = byId("toast");
  const failure = await work.then(
    () => "",
    (error) => (error instanceof TypeError ? "the console does not answer" : String(error.message)),
  );
  fill(toast, failure ? `That did not work: ${failure}` : done);
  toast.classList.toggle("failed", Boolean(failure));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(toast), TOAST_MILLISECONDS);
  return !failure;
}

/**
 * @template Item
 * @typedef {{ node: HTMLElement, update?: (item: Item) => void }} Row
 */

/**
 * Keeps a parent's children in step with a list. A row that stays is never made again, so it keeps the focus, its
 * selection and what has been typed into it. The function that it gives says whether any row came, went or moved.
 * @template Item
 * @param {HTMLElement} parent
 * @param {(item: Item) => string} keyOf
 * @param {(item: Item) => Row<Item>} make
 */
export function list(parent, keyOf, make) {
  /** @type {Map<string, Row<Item>>} */
  let rows = new Map();
  return (/** @type {Item[]} */ items) => {
    const before = rows;
    rows = new Map();
    for (const item of items) {
      const row = before.get(keyOf(item)) ?? make(item);
      row.update?.(item);
      rows.set(keyOf(item), row);
    }
    for (const [key, row] of before) if (!rows.has(key)) row.node.remove();
    [...rows.values()].forEach(({ node }, place) => {
      if (parent.children[place] !== node) parent.insertBefore(node, parent.children[place] ?? null);
    });
    return [...before.keys()].join() !== [...rows.keys()].join();
  };
}
