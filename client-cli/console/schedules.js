// Every token's schedules on the chosen phone, each with its last and its next run.

import { call } from "./api.js";
import { act, button, byId, element, fill, list } from "./dom.js";
import { whyNotServed } from "./tasks.js";
import { name, quoted } from "./words.js";

/** @type {Record<string, string>} */
const TONES = { running: "good", held: "warn" };
const FAIL = "TASK_VERDICT_FAIL";
const HOW_TO_ADD = "No schedules yet. `phone-agent schedule add` adds one.";

const container = byId("schedules");
let phone = "";
const showRows = list(container, (/** @type {Schedule} */ schedule) => `${phone} ${schedule.id}`, row);

/** @param {import("./phone.js").Phone} chosen */
export function showSchedules({ name: chosenName, schedules, schedulesFailure }) {
  phone = chosenName;
  container.dataset.empty = schedulesFailure ? whyNotServed(schedulesFailure) : HOW_TO_ADD;
  showRows(schedules.toSorted((a, b) => Number(hasFailed(b)) - Number(hasFailed(a))));
}

/**
 * Whether its last run is one for which the phone makes a sound.
 * @param {Schedule} schedule
 */
export function hasFailed({ lastRun }) {
  return Boolean(lastRun?.result && outcome(lastRun.result) !== "done");
}

/** @param {TaskResult} result */
function outcome(result) {
  const word = name(result.outcome);
  return word === "done" && result.verdict === FAIL ? "failed a check" : word;
}

/**
 * As the service wrote it, in the schedule's zone and not the browser's.
 * @param {string} timestamp
 */
function minute(timestamp) {
  return timestamp.slice(0, 16).replace("T", " ");
}

/** @param {Schedule} schedule */
function when({ plan: { at, cron, notification }, zone }) {
  if (at) return [`Once, at ${minute(at)} (${zone})`];
  if (cron) return [element("code", "", cron), ` (${zone})`];
  const { apps = [], sender = "", pattern = "" } = notification ?? {};
  return [
    `On a notification of ${apps.join(", ") || "any app"}`,
    sender && element("span", "", " from ", element("bdi", "", quoted(sender))),
    pattern && element("span", "", " that matches ", element("code", "", pattern)),
  ];
}

/** @param {Schedule} schedule */
function last(schedule) {
  const { lastRun, plan, zone } = schedule;
  if (!lastRun) return ["None yet"];
  const { time, result } = lastRun;
  const unmet = result?.findings.filter(({ verdict }) => verdict === FAIL) ?? [];
  const tone = hasFailed(schedule) ? "bad" : result ? "" : "good";
  return [
    element("span", `tag ${tone}`, result ? outcome(result) : "running"),
    ` ${minute(time)}`,
    plan.notification && ` (${zone})`,
    result?.answer && element("p", "long", result.answer),
    ...unmet.map(({ text }) => element("p", "long soft", `Not met: ${text}`)),
    result?.hint && element("p", "soft", result.hint),
  ];
}

/** @param {Schedule} schedule */
function use({ plan, costToday, tokensToday }) {
  const tokens = [tokensToday, plan.maxTokensPerDay].map((count) => Number(count).toLocaleString());
  return `$${costToday.toFixed(2)} of $${plan.maxCostPerDay} · ${tokens.join(" of ")} tokens`;
}

/**
 * @param {string} caption
 * @param {import("./dom.js").Child[]} children
 */
function fact(caption, ...children) {
  return element("div", "", element("dt", "", caption), element("dd", "", ...children));
}

/** @param {Schedule} first */
function row({ id, plan, token }) {
  const [on, status, remarked, facts] = [phone, element("span", ""), element("p", "soft"), element("dl", "facts")];
  const remove = () => {
    if (confirm(`Remove ${plan.name}? A run that is going ends, and it cannot be brought back.`)) {
      act(call(on, "RemoveSchedule", { schedule: id }), `Removed ${plan.name}.`);
    }
  };
  const title = [element("span", "name", plan.name), element("span", "soft", `of ${token}`), status];
  const head = element(
    "header",
    "",
    element("p", "chips grow", ...title),
    button("Remove", "small", remove, plan.name),
  );
  const node = element("li", "schedule", head, remarked, facts);
  const what = fact(plan.task.steps.length > 0 ? "Macro" : "Goal", element("p", "long", plan.task.goal));
  const rules = plan.task.allow.map((rule) => element("span", "tag rule", name(rule)));
  const asked = rules.length > 0 && fact("Asks to", element("p", "chips", ...rules));

  let shown = "";
  const update = (/** @type {Schedule} */ schedule) => {
    // Another schedule's change must not scroll this one's answer back, or take a selection from it.
    if (JSON.stringify(schedule) === shown) return;
    shown = JSON.stringify(schedule);
    const state = name(schedule.state);
    status.className = `tag ${TONES[state] ?? ""}`;
    fill(status, state);
    fill(remarked, schedule.remark);
    remarked.hidden = !schedule.remark;
    node.classList.toggle("failed", hasFailed(schedule));
    fill(
      facts,
      what,
      fact("When", ...when(schedule)),
      plan.task.background && fact("Where", "On the background display"),
      asked,
      fact("Last run", ...last(schedule)),
      schedule.nextRun && fact("Next run", minute(schedule.nextRun)),
      fact("In 24 h", use(schedule)),
      fact("At most", `${plan.maxRunsPerHour} ${plan.maxRunsPerHour === 1 ? "run" : "runs"} an hour`),
    );
  };
  return { node, update };
}
