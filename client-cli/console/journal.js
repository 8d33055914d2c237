// The chosen phone's journal: its latest entries as they come, or those that a search of all of it finds.

import { call, throttled } from "./api.js";
import { byId, byIdAs, element, fill, list } from "./dom.js";
import { entryKey } from "./phone.js";
import { agentName, name, time } from "./words.js";

const MAX_FOUND = 200;

const container = byId("journal");
const field = byIdAs("search", HTMLInputElement);
const showRows = list(container, entryKey, row);
/** @type {import("./phone.js").Phone | undefined} */
let phone;

const search = throttled(300, async () => {
  const [asked, words] = [phone, field.value];
  if (!asked || !words.trim()) return;
  const found = await call(asked.name, "ReadJournal", { search: words, limit: MAX_FOUND }).catch((error) => error);
  if (asked !== phone || words !== field.value) return;
  container.dataset.empty = found instanceof Error ? `The search failed: ${found.message}` : "Nothing matches.";
  showRows(found instanceof Error ? [] : found.entries.toReversed());
});

/** @param {import("./phone.js").Phone} chosen */
export function showJournal(chosen) {
  if (chosen !== phone) showRows([]);
  phone = chosen;
  if (field.value.trim()) {
    search();
    return;
  }
  container.dataset.empty = "The journal is empty.";
  showRows(chosen.entries.toReversed());
}

/** @param {Entry} first */
function row(first) {
  const kind = name(first.kind);
  const words = element("span", "");
  const who = element("bdi", "name", kind === "owner" ? "You" : agentName(first));
  const when = Object.assign(element("time", "", time(first.time)), { dateTime: first.time });
  const update = (/** @type {Entry} */ { text, reason, repeats }) => {
    const failure = kind === "receipt" ? "may not have reached the app" : name(reason);
    fill(words, text, repeats > 0 && ` (${repeats + 1} times)`, " ", reason && element("span", "tag bad", failure));
  };
  return { node: element("li", `entry ${kind}`, when, element("p", "", who, " ", words)), update };
}

field.addEventListener("input", () => phone && showJournal(phone));
