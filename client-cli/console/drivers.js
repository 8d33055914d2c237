// Who drives each display of the chosen phone, who reads and who listens, and the owner's controls.

import { call } from "./api.js";
import { act, button, byId, byIdAs, clock, disarm, element, fill, list } from "./dom.js";
import { only, Seat } from "./seat.js";
import { agentName } from "./words.js";

const [main, background] = [new Seat(""), new Seat("background-")];
let phone = "";
let driversTime = 0;
let listenersTop = 0;
let backgroundTop = 0;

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
  return drivers.sharing.holder || drivers.sharing.backgroundHolder ? ["In use", "good"] : ["Free", ""];
}

/** @param {import("./phone.js").Phone} chosen */
export function showDrivers(chosen) {
  const { drivers } = chosen;
  const { holder, queue, backgroundHolder, paused = false, busySeconds = 0 } = drivers?.sharing ?? {};
  [phone, driversTime] = [chosen.name, chosen.driversTime];
  const [words, tone] = state(chosen);
  fill(byId("state"), words);
  byId("state").className = `tag ${tone}`;
  main.show(chosen, { holder, queue, work: drivers }, drivers && notes(drivers.sharing));

  const isHeldBack = paused || busySeconds > 0;
  const hadFocus = ["pause", "resume"].includes(document.activeElement?.id ?? "");
  // A double click on Pause must not resume.
  if (isHeldBack && byId("resume").hidden) disarm(byId("resume"));
  byId("pause").hidden = isHeldBack;
  byId("resume").hidden = !isHeldBack;
  if (hadFocus) byId(isHeldBack ? "resume" : "pause").focus();
  const otherwise = backgroundHolder ? "Tell the agent in the background…" : "Tell the next driver…";
  main.field.placeholder = holder ? "Tell the driver…" : otherwise;

  fill(byId("readers"), ...(drivers?.readers ?? []).map((reader) => element("li", "tag", agentName(reader))));
  // They lie under all the rest, so any of it can move their buttons.
  const listeners = byId("listeners");
  if (showListeners(drivers?.listeners ?? []) || listeners.offsetTop !== listenersTop) disarm(listeners);
  listenersTop = listeners.offsetTop;
  showBackground(chosen);
}

/** @param {import("./phone.js").Phone} chosen */
function showBackground(chosen) {
  const { backgroundHolder: holder, backgroundQueue: queue = [] } = chosen.drivers?.sharing ?? {};
  const [panel, work] = [byId("background"), chosen.drivers?.background];
  background.show(chosen, { holder, queue, work });
  // With no name, a message would go to the main screen's driver.
  for (const it of [background.field, byIdAs("background-send", HTMLButtonElement)]) it.disabled = !holder;
  const wasHidden = panel.hidden;
  panel.hidden = !holder && !work && queue.length === 0;
  // The panel above can move its buttons, and it moves those of the tasks.
  if (panel.offsetTop !== backgroundTop) disarm(panel);
  if (panel.hidden !== wasHidden) disarm(byId("tasks"));
  backgroundTop = panel.offsetTop;
}

/** @param {Sharing} sharing */
function notes({ busySeconds, noCountdownSeconds, unattended }) {
  const until = (/** @type {string} */ words, /** @type {number} */ seconds) =>
    seconds > 0 && element("p", "soft", words, clock(driversTime + seconds * 1000));
  return [
    until("Agents are turned down for ", busySeconds),
    until("No countdowns for ", noCountdownSeconds),
    unattended && element("p", "soft", "Unattended: you are asked only while this page is open."),
  ];
}

byId("pause").addEventListener("click", () => act(call(phone, "Pause"), "Paused."));
byId("resume").addEventListener("click", () => act(call(phone, "Resume"), "Resumed."));
byId("stop").addEventListener("click", () => act(call(phone, "StopAll"), "All agents are stopped for five minutes."));
