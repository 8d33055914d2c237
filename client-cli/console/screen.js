// The live screen of the chosen phone. A picture is taken only when something has changed, and the page is in view.

import { call, follow, sleep, throttled } from "./api.js";
import { byId, byIdAs, fill } from "./dom.js";

/** Android gives an accessibility service three screenshots a second, and the agents need some. */
const REST_MILLISECONDS = 700;
const MAX_PIXELS = 1200;
const MIN_MARK = 96;
const CROP_SHAPE = 3 / 4;

const details = byIdAs("screen-details", HTMLDetailsElement);
let phone = "";
let watching = new AbortController();
let interruption = "";
/** @type {Screenshot | undefined} */
let shot;
/** @type {Rect | undefined} */
let target;
let activity = "";
/** The ids of the approvals that have no lease: as they are now, and as they were when the picture was taken. */
const unleased = { now: "", pictured: "" };

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

/**
 * A screenshot with `marked` outlined. It is drawn in the screen's own coordinates.
 * @param {Screenshot} screenshot
 * @param {Rect | undefined} marked
 * @param {string} label
 * @param {boolean} [isCropped] Keeps only a band of the screen around the mark.
 */
export function picture({ png, region: { right: width, bottom: height } }, marked, label, isCropped = false) {
  const band = isCropped ? Math.min(height, width * CROP_SHAPE) : height;
  const middle = marked ? (marked.top + marked.bottom) / 2 : 0;
  const top = Math.max(0, Math.min(height - band, middle - band / 2));
  const made = shape("svg", { viewBox: `0 ${top} ${width} ${band}`, role: "img", "aria-label": label });
  made.append(shape("image", { href: `data:image/png;base64,${png}`, width, height }));
  if (marked) {
    const [wide, tall] = [marked.right - marked.left, marked.bottom - marked.top].map((it) => Math.max(it, MIN_MARK));
    const place = {
      x: (marked.left + marked.right - wide) / 2,
      y: middle - tall / 2,
      width: wide,
      height: tall,
      rx: 20,
    };
    made.append(shape("rect", { ...place, class: "mark-edge" }), shape("rect", { ...place, class: "mark" }));
  }
  return made;
}

/** @param {string} why Why there is no picture, or what is odd about it. */
function draw(why) {
  fill(byId("picture"), shot && picture(shot, target, "The phone's screen"));
  fill(byId("no-picture"), why);
}

const refresh = throttled(REST_MILLISECONDS, async () => {
  const { signal } = watching;
  if (signal.aborted || interruption) return;
  unleased.pictured = unleased.now;
  const taken = await call(phone, "TakeScreenshot", { maxSize: MAX_PIXELS }).catch((error) => String(error.message));
  if (signal.aborted || interruption) return;
  shot = typeof taken === "string" ? undefined : taken;
  draw(typeof taken === "string" ? `No picture: ${taken}` : taken.note);
  if (!details.open) return;
  const reading = call(phone, "ReadScreen", { textOnly: true }).then(({ screen }) => screen.text);
  const text = await reading.catch((error) => String(error.message));
  if (!signal.aborted) fill(byId("screen-text"), text);
});

/** @param {string} why */
function blank(why) {
  shot = undefined;
  draw(why);
  fill(byId("screen-text"));
}

async function watch() {
  watching.abort();
  if (document.hidden || !phone) return;
  watching = new AbortController();
  const { signal } = watching;
  const hear = (/** @type {PhoneEvent} */ event) => {
    if (event.topic !== "screen") return;
    interruption = event.error?.message ?? event.message?.interruption ?? "";
    if (interruption) blank(`No picture: ${interruption}`);
    else refresh();
  };
  while (!signal.aborted) {
    await follow(`phones/${encodeURIComponent(phone)}/screen`, hear, signal).catch(() => {});
    if (!signal.aborted) blank("No picture: the console does not answer");
    await sleep(1000);
  }
}

/** @param {import("./phone.js").Phone} chosen */
export function showScreen({ name, drivers, approvals }) {
  if (name !== phone) {
    phone = name;
    blank("Waiting for the screen…");
    watch();
  }
  target = drivers?.target;
  if (shot) draw(shot.note);
  fill(byId("last-target"), drivers?.target && `Marked: ${drivers.doing}`);
  // The owner's controls are in the picture but not in the tree, and so is all of an app that draws its own UI.
  const { holder, paused } = drivers?.sharing ?? {};
  // An approval with no lease is not about the screen, and needs a picture only to take it out of the last one.
  const hasNoLease = (/** @type {Approval} */ { kind, agent, token }) =>
    kind === "APPROVAL_KIND_ACTION" && (agent !== holder?.agent || token !== holder.token);
  unleased.now = approvals.flatMap((it) => (hasNoLease(it) ? it.id : [])).join();
  const isOutdated = unleased.pictured !== "" && unleased.pictured !== unleased.now;
  const leased = approvals.flatMap((it) => (hasNoLease(it) ? [] : it.id));
  const now = JSON.stringify([drivers?.inputs, drivers?.message, holder?.agent, paused, leased]);
  if (now !== activity || isOutdated) sleep(REST_MILLISECONDS / 2).then(refresh);
  activity = now;
}

document.addEventListener("visibilitychange", watch);
details.addEventListener("toggle", refresh);
byId("refresh").addEventListener("click", refresh);
