// Follows the console's events, and hands each to the part of the page that shows it.

import { follow, Locked, sleep, takeKey } from "./api.js";
import { offerNotifications, showApprovals } from "./approvals.js";
import { button, byId, element, fill, list } from "./dom.js";
import { showDrivers, state } from "./drivers.js";
import { showJournal } from "./journal.js";
import { Phone } from "./phone.js";
import { hasFailed, showSchedules } from "./schedules.js";
import { showScreen } from "./screen.js";
import { showTasks } from "./tasks.js";
import { showTokens } from "./tokens.js";
import { agentName } from "./words.js";

const RETRY_MILLISECONDS = 1000;
const CHOICE = "phoned-console-phone";

/** @type {Map<string, Phone>} */
const phones = new Map();
/** @type {Phone | undefined} */
let chosen;
let isConsoleLost = false;

const showPhones = list(
  byId("phones"),
  (/** @type {Phone} */ phone) => phone.name,
  (phone) => {
    const node = button("", "phone", () => choose(phone));
    const update = () => {
      const [words, tone] = state(phone);
      const holder = phone.drivers?.sharing.holder ?? phone.drivers?.sharing.backgroundHolder;
      const about = element("span", "soft", tone === "good" && holder ? agentName(holder) : words);
      const count = phone.approvals.length > 0 && element("span", "count", String(phone.approvals.length));
      const failures = phone.schedules.filter(hasFailed).length;
      const failed =
        failures > 0 && element("span", "tag bad", `${failures} ${failures === 1 ? "run" : "runs"} failed`);
      fill(node, element("span", `dot ${tone}`), element("span", "name", phone.name), about, failed, count);
      node.ariaPressed = String(phone === chosen);
    };
    return { node, update };
  },
);

/** @param {Phone | undefined} phone */
function choose(phone) {
  chosen = phone;
  if (!phone) return;
  sessionStorage.setItem(CHOICE, phone.name);
  showOverview();
  for (const show of [showDrivers, showScreen, showTasks, showSchedules, showJournal, showTokens]) show(phone);
}

/** The parts that are about every phone. */
function showOverview() {
  const all = [...phones.values()];
  showPhones(all);
  const hasOtherPhones = all.length > 1;
  showApprovals(all.flatMap((it) => it.approvals.map((approval) => ({ phone: it.name, approval, hasOtherPhones }))));
  const lost = all.filter((it) => it.lost).map((it) => `Lost the daemon of ${it.name}: ${it.lost}. Trying again…`);
  const trouble = isConsoleLost
    ? "Lost the console, and with it every daemon. Is `phonectl console` running?"
    : lost.join("\n");
  // An alert is read out again each time that it is set.
  if (byId("lost").textContent !== trouble) fill(byId("lost"), trouble);
  byId("lost").hidden = !trouble;
  byId("phone").classList.toggle("stale", !chosen?.drivers);
}

/** @param {{ phones: string[] } | PhoneEvent} event */
function hear(event) {
  if ("phones" in event) {
    isConsoleLost = false;
    for (const name of event.phones) phones.set(name, phones.get(name) ?? new Phone(name));
    byId("console").hidden = false;
    choose(phones.get(sessionStorage.getItem(CHOICE) ?? "") ?? phones.get(event.phones[0]));
    return;
  }
  const phone = phones.get(event.phone);
  phone?.hear(event);
  if (event.topic === "approvals" || event.topic === "drivers") showOverview();
  if (event.topic === "schedules") showPhones([...phones.values()]);
  if (!phone || phone !== chosen) return;
  if (event.topic === "tasks") showTasks(phone);
  if (event.topic === "schedules") showSchedules(phone);
  if (event.topic === "drivers") showDrivers(phone);
  if (event.topic === "drivers" || event.topic === "approvals") showScreen(phone);
  if (event.topic === "journal" && event.message) {
    showJournal(phone);
    if (event.message.entries.some((entry) => /OWNER|RECEIPT/.test(entry.kind))) showTokens(phone);
  }
}

async function run() {
  for (;;) {
    const failure = await follow("events", hear).catch((error) => error);
    isConsoleLost = !(failure instanceof Locked);
    for (const phone of phones.values()) phone.forget();
    showOverview();
    if (chosen) showDrivers(chosen);
    if (failure instanceof Locked) break;
    await sleep(RETRY_MILLISECONDS);
  }
  byId("console").hidden = true;
  byId("phones").hidden = true;
  byId("locked").hidden = false;
  // Another tab has opened a new link.
  addEventListener("storage", () => location.reload());
}

takeKey();
offerNotifications();
run();
