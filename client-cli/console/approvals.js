// What waits for the owner, on all their phones.

import { call } from "./api.js";
import { act, button, byId, clock, disarm, element, fill, list, plain } from "./dom.js";
import { picture } from "./screen.js";
import { agentName, name, quoted } from "./words.js";

/** @typedef {{ phone: string, approval: Approval, hasOtherPhones: boolean }} Waiting */

/** @type {Record<string, string>} */
const TITLES = { action: "Approval", card: "Wants the phone", question: "Question", "sign in": "Needs a person" };
/** @type {Record<string, string>} */
const AT_ZERO = { action: "Refused in ", card: "Starts in " };
/** @type {Record<string, string>} */
const LABELS = {
  deny: "Deny",
  allow: "Allow once",
  "allow for task": "Allow for this task",
  "allow always": "Always allow",
  "dont ask": "Don't ask for an hour",
};
/** The daemon begins each such line itself, so no screen's text can choose its caption. */
const CAPTIONED = /^([^:]{1,32}): (.*)$/s;

const container = byId("approvals");
const title = byId("inbox-title");
const showRows = list(container, (/** @type {Waiting} */ it) => `${it.phone} ${it.approval.id}`, card);
/** @type {Map<string, Notification>} */
const notifications = new Map();

/** @param {Waiting[]} all */
export function showApprovals(all) {
  const hadFocus = container.contains(document.activeElement);
  if (!showRows(all)) return;
  disarmAnswers();
  // Not to the next card's button, where a second Enter would answer it unread.
  if (hadFocus && !container.contains(document.activeElement)) title.focus({ preventScroll: true });
  fill(title, ["Nothing needs you", "1 thing needs you"][all.length] ?? `${all.length} things need you`);
  document.title = all.length ? `(${all.length}) phoned` : "phoned";
  for (const [id, notification] of notifications) {
    if (all.some((it) => it.approval.id === id)) continue;
    notification.close();
    notifications.delete(id);
  }
}

function disarmAnswers() {
  for (const buttons of container.querySelectorAll(".buttons")) disarm(buttons);
}

/** @param {Waiting} waiting */
function card(waiting) {
  const { phone, approval, hasOtherPhones } = waiting;
  const kind = name(approval.kind);
  const left = approval.secondsLeft;
  const head = element(
    "header",
    "",
    element("span", "kind", TITLES[kind] ?? "Request"),
    ...(kind === "action" ? approval.rules.map((rule) => element("span", "tag rule", name(rule))) : []),
    approval.background && element("span", "tag", "background"),
    hasOtherPhones && element("span", "tag", phone),
    left !== undefined && kind in AT_ZERO && element("span", "left", AT_ZERO[kind], clock(Date.now() + left * 1000)),
  );
  const isQuestion = kind === "question";
  const words = element(
    "div",
    "words",
    element("h3", "", isQuestion ? `${agentName(approval)} asks` : approval.text),
    isQuestion && element("p", "said", approval.text),
    element("dl", "facts", ...[...approval.facts, ...noteOf(approval)].map(fact)),
  );
  const body = element("div", "body", words, approval.target && pictureOf(phone, approval));
  const node = element("article", `approval ${kind.replace(" ", "-")}`, head, body, ...answers(phone, approval));
  notify(waiting, node);
  return { node };
}

/** @param {Approval} approval */
function noteOf({ note }) {
  return note ? [`Its note: ${quoted(note)}`] : [];
}

/** @param {string} line */
function fact(line) {
  const [, caption, text] = CAPTIONED.exec(line) ?? [];
  if (!caption) return element("div", "remark", element("dd", "", line));
  const weight = { Amount: "amount", To: "strong", Text: "strong", "Why it asks": "soft" }[caption] ?? "";
  return element("div", "", element("dt", "", caption), element("dd", weight, text));
}

/**
 * Its box has its size from the start, so that no button moves when the picture comes.
 * @param {string} phone
 * @param {Approval} approval
 */
function pictureOf(phone, { target, background }) {
  const box = element("figure", "target");
  call(phone, "TakeScreenshot", { maxSize: 1400 }, background).then(
    (shot) => fill(box, picture(shot, target, "The part of the screen that would be touched", true)),
    (error) => fill(box, element("figcaption", "", `No picture: ${error.message}`)),
  );
  return box;
}

/**
 * @param {string} phone
 * @param {Approval} approval
 */
function answers(phone, { id, kind, answers: offered }) {
  const send = (/** @type {string} */ answer, /** @type {string} */ done, text = "") =>
    act(call(phone, "AnswerApproval", { id, answer, text }), done);
  if (offered.includes("ANSWER_REPLY")) {
    const field = Object.assign(element("input", ""), { ariaLabel: "Your reply", placeholder: "Your reply" });
    Object.assign(field, { required: true, maxLength: 2000 });
    const form = element("form", "line", field, element("button", "primary", "Send"));
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      if (await send("ANSWER_REPLY", "Sent.", field.value)) form.reset();
    });
    return [form];
  }
  const order = Object.keys(LABELS);
  const inOrder = offered.toSorted((a, b) => order.indexOf(name(a)) - order.indexOf(name(b)));
  const buttons = inOrder.map((answer) => {
    const isDenial = name(answer) === "deny";
    const forCard = { allow: "Go ahead", deny: "Turn away" }[name(answer)];
    const label = (name(kind) !== "action" && forCard) || LABELS[name(answer)] || name(answer);
    const style = isDenial ? "danger" : name(answer) === "allow" ? "primary" : "";
    return button(label, style, () => send(answer, isDenial ? "Denied." : "Allowed."));
  });
  return [element("div", "buttons", ...buttons)];
}

/**
 * It has no fact in it, since a computer may show it on its lock screen.
 * @param {Waiting} waiting
 * @param {HTMLElement} node
 */
function notify({ phone, approval }, node) {
  if (!("Notification" in window) || Notification.permission !== "granted") return;
  const body = plain(`${agentName(approval)}, on ${phone}`);
  try {
    const shown = new Notification(TITLES[name(approval.kind)] ?? "phoned", {
      body,
      tag: approval.id,
      icon: "/icon.svg",
    });
    shown.addEventListener("click", () => {
      window.focus();
      node.scrollIntoView({ block: "center" });
      disarmAnswers();
    });
    notifications.set(approval.id, shown);
  } catch {
    // A phone's browser lets only a service worker notify. The card must show all the same.
  }
}

export function offerNotifications() {
  const offer = byId("notify");
  const refresh = () => {
    offer.hidden = !("Notification" in window) || Notification.permission !== "default";
  };
  offer.addEventListener("click", () => Notification.requestPermission().then(refresh));
  refresh();
}
