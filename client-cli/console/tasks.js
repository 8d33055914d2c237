// Every token's delegated tasks on the chosen phone, each with its steps.

import { call, throttled } from "./api.js";
import { act, button, byId, element, fill, list } from "./dom.js";
import { agentName, name } from "./words.js";

/** @type {Record<string, string>} */
const TONES = {
  running: "good",
  done: "",
  asking: "warn",
  "human required": "warn",
  unavailable: "warn",
  error: "bad",
  stuck: "bad",
};

const container = byId("tasks");
let phone = "";
const showRows = list(container, (/** @type {Task} */ task) => `${phone} ${task.id}`, row);

/** @param {import("./phone.js").Phone} chosen */
export function showTasks({ name: chosenName, tasks, tasksFailure }) {
  phone = chosenName;
  container.dataset.empty = tasksFailure ? whyNotServed(tasksFailure) : "No tasks yet.";
  // Those that are going come first.
  showRows(tasks.toSorted((a, b) => Number(Boolean(a.result)) - Number(Boolean(b.result))));
}

/** @param {Failure} failure Of a stream that the task service sends. */
export function whyNotServed({ reason }) {
  return reason === "NO_TASK_SERVICE" ? "No task service runs here. `phone-agent serve` starts one." : "Not known.";
}

/** @param {Task} task */
function row({ id: taskId, goal, schedule, background }) {
  const on = phone;
  const [status, about, steps] = [element("span", ""), element("span", "soft about"), element("ol", "steps")];
  const marks = [schedule && "scheduled", background && "background"];
  const mark = marks.flatMap((word) => (word ? [element("span", "tag", word), " "] : []));
  const summary = element("summary", "", element("span", "goal", status, " ", ...mark, goal), about);
  const details = element("details", "grow", summary, steps);
  const stop = button("Stop", "small", () => act(call(on, "StopTask", { taskId }), "The task is stopped."), goal);
  const load = throttled(500, async () => {
    if (!details.open) return;
    const run = await call(on, "InspectRun", { taskId });
    const lines = run.steps.map((step) => {
      const line = element("li", "", element("p", "", step.summary), element("p", "soft", step.observed));
      return Object.assign(line, { value: step.number });
    });
    fill(steps, ...lines);
  });
  steps.dataset.empty = "No steps yet.";
  details.addEventListener("toggle", load);

  let loaded = 0;
  const update = (/** @type {Task} */ task) => {
    const word = name(task.result?.outcome ?? task.state);
    status.className = `tag ${TONES[word] ?? ""}`;
    fill(status, word);
    const count = `${task.steps} ${task.steps === 1 ? "step" : "steps"}`;
    const cost = task.result?.cost ? `$${task.result.cost.toFixed(3)}` : "";
    fill(about, [agentName(task), count, cost, task.result?.answer ?? task.activity].filter(Boolean).join(" · "));
    stop.hidden = Boolean(task.result);
    if (task.lastSequence !== loaded) load();
    loaded = task.lastSequence;
  };
  return { node: element("li", "", details, stop), update };
}
