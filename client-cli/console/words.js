// The API's values as a person reads them.

/**
 * "RULE_PAY" is "pay", and "TASK_OUTCOME_GAVE_UP" is "gave up".
 * @param {string} value
 */
export function name(value) {
  const prefix = /^(RULE|ACCESS|ANSWER|APPROVAL_KIND|ENTRY_KIND|TASK_STATE|TASK_OUTCOME|SCHEDULE_STATE)_/;
  return value.replace(prefix, "").toLowerCase().replaceAll("_", " ");
}

/**
 * An agent chooses its own name, so it is shown with the one that the owner gave its token.
 * @param {AgentName} who
 */
export function agentName({ agent, token }) {
  if (!agent) return token;
  return token === "local" && !/^(owner|you)\b/i.test(agent) ? agent : `${token}: ${agent}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 10) return `${minutes}:${String(seconds % 60).padStart(2, "0")}`;
  return minutes < 120 ? `${minutes} min` : `${Math.floor(minutes / 60)} h`;
}

/**
 * With its date, unless that is today.
 * @param {string} timestamp
 */
export function time(timestamp) {
  const date = new Date(timestamp);
  const isToday = date.toDateString() === new Date().toDateString();
  const day = /** @type {const} */ ({ month: "short", day: "numeric" });
  const rest = isToday ? /** @type {const} */ ({ second: "2-digit" }) : day;
  return date.toLocaleString(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23", ...rest });
}

/** @param {string} text */
export function quoted(text) {
  return text && `“${text}”`;
}
