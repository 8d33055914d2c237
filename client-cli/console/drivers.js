// Who drives the chosen phone, who waits, who reads and who listens, and the owner's controls.

import { call } from "./api.js";
import { act, button, byId, byIdAs, clock, disarm, element, fill, list } from "./dom.js";
import { agentName, name, quoted } from "./words.js";

const field = byIdAs("talk-text", HTMLInputElement);
let phone = "";
/** @type {AgentName | undefined} */
let driver;
/**
 * Who had the phone when the owner began to type. The message is for them, and not for whoever has it by its end.
 * @type {{ phone: string, to: AgentName | undefined } | undefined}
 */
let addressee;
let driversTime = 0;
let listenersTop = 0;

/** @param {AgentName} who */
const only = ({ agent, token }) => ({ agent, token });

const showQueue = list(
  byId("queue"),
  (/** @type {Driver & { key: string }} */ waiter) => waiter.key,
  (waiter) => {
    const [who, shown, words] = [only(waiter), agentName(waiter), element("div", "grow")];
    const up = button("Move up", "small", () => act(call(phone, "MoveUp", { who }), `${shown} is next.`), shown);
    const drop = button("Drop", "small", () => act(call(phone, "Evict", { who }), `Dropped ${shown}.`), shown);
    const update = (/** @type {Driver} */ { note, seconds, awaitsAnswer }) => {
      const since = element("span", "soft", awaitsAnswer ? "waits for an answer" : clock(driversTime - seconds * 1000));
      fill(words, element("p", "", element("bdi", "name", shown), " ", since), element("p", "soft", quoted(note)));
    };
    return { node: element("li", "", words, up, drop), update };
  },
);

const showListeners = list(
  byId("listeners"),
  (/** @type {Reader} */ listener) => JSON.stringify([phone, only(listener)]),
  (listener) => {
    const [who, shown, words] = [only(listener), agentName(listener), element("p", "grow")];
    const evict = button("Evict", "small", () => act(call(phone, "Evict", { who }), `Evicted ${shown}.`), shown);
    const update = (/** @type {Reader} */ { seconds }) =>
      fill(words, element("bdi", "name", shown), " ", element("span", "soft", clock(driversTime - seconds * 1000)));
    return { node: element("li", "", words, evict), update };
  },
);

/**
 * A word or two, and the colour that goes with them.
 * @param {import("./phone.js").Phone} shown
 * @returns {[string, string]}
 */
export function state({ drivers, lost }) {
  if (!drivers) return lost ? ["Lost", "bad"] : ["Not connected", ""];
  if (drivers.sharing.paused) return ["Paused", "warn"];
  if (drivers.sharing.busySeconds) return ["Stopped", "warn"];
  return drivers.sharing.holder ? ["In use", "good"] : ["Free", ""];
}

/** @param {import("./phone.js").Phone} chosen */
export function showDrivers(chosen) {
  const { drivers } = chosen;
  const { holder, queue = [], paused = false, busySeconds = 0 } = drivers?.sharing ?? {};
  if (chosen.name !== phone) addressee = undefined;
  const before = JSON.stringify([phone, driver]);
  [phone, driver, driversTime] = [chosen.name, holder && only(holder), chosen.driversTime];
  if (JSON.stringify([phone, driver]) !== before) disarm(byId("evict"));
  const [words, tone] = state(chosen);
  fill(byId("state"), words);
  byId("state").className = `tag ${tone}`;
  fill(byId("driver"), ...(drivers ? describe(drivers) : [element("p", "soft", "Not known.")]));

  const isHeldBack = paused || busySeconds > 0;
  const hadFocus = ["pause", "resume"].includes(document.activeElement?.id ?? "");
  // A double click on Pause must not resume.
  if (isHeldBack && byId("resume").hidden) disarm(byId("resume"));
  byId("pause").hidden = isHeldBack;
  byId("resume").hidden = !isHeldBack;
  if (hadFocus) byId(isHeldBack ? "resume" : "pause").focus();
  byIdAs("evict", HTMLButtonElement).disabled = !holder;
  field.placeholder = holder ? "Tell the driver…" : "Tell the next driver…";

  /** @type {Map<string, number>} */
  const seen = new Map();
  const keyed = queue.map((waiter) => {
    // Several sessions may wait under one name.
    const key = JSON.stringify([phone, only(waiter)]);
    seen.set(key, (seen.get(key) ?? 0) + 1);
    return { ...waiter, key: `${key}${seen.get(key)}` };
  });
  if (showQueue(keyed)) disarm(byId("queue"));
  fill(byId("readers"), ...(drivers?.readers ?? []).map((reader) => element("li", "tag", agentName(reader))));
  // They lie under all the rest, so any of it can move their buttons.
  const listeners = byId("listeners");
  if (showListeners(drivers?.listeners ?? []) || listeners.offsetTop !== listenersTop) disarm(listeners);
  listenersTop = listeners.offsetTop;
}

/** @param {Drivers} drivers */
function describe({ sharing: { holder, busySeconds, noCountdownSeconds, unattended }, doing, message, rules }) {
  const until = (/** @type {string} */ words, /** @type {number} */ seconds) =>
    seconds > 0 && element("p", "soft", words, clock(driversTime + seconds * 1000));
  const notes = [
    until("Agents are turned down for ", busySeconds),
    until("No countdowns for ", noCountdownSeconds),
    unattended && element("p", "soft", "Unattended: you are asked only while this page is open."),
  ];
  if (!holder) return [element("p", "who soft", "Nobody"), ...notes];
  const since = element("span", "soft", "for ", clock(driversTime - holder.seconds * 1000));
  return [
    element("p", "who", element("bdi", "name", agentName(holder)), " ", since),
    holder.note && element("p", "", quoted(holder.note)),
    doing && element("p", "soft", `Now: ${doing}`),
    message && element("p", "said", message),
    rules.length > 0 &&
      element("p", "chips soft", "May", ...rules.map((rule) => element("span", "tag rule", name(rule)))),
    ...notes,
  ];
}

byId("pause").addEventListener("click", () => act(call(phone, "Pause"), "Paused."));
byId("resume").addEventListener("click", () => act(call(phone, "Resume"), "Resumed."));
byId("stop").addEventListener("click", () => act(call(phone, "StopAll"), "All agents are stopped for five minutes."));
byId("evict").addEventListener("click", () => {
  if (driver) act(call(phone, "Evict", { who: driver }), `Evicted ${agentName(driver)}.`);
});
field.addEventListener("input", () => {
  addressee = field.value ? (addressee ?? { phone, to: driver }) : undefined;
});
byId("talk").addEventListener("submit", async (event) => {
  event.preventDefault();
  const { phone: on, to } = addressee ?? { phone, to: driver };
  addressee = undefined;
  const done = to ? `Sent to ${agentName(to)}.` : "Sent.";
  if (await act(call(on, "Talk", { text: field.value, to }), done)) field.value = "";
});
