// The live displays of the chosen phone. A picture is taken only when something has changed, and the page is in view.

import { call, displayPath, follow, sleep, throttled } from "./api.js";
import { byId, byIdAs, fill } from "./dom.js";

/** Android gives an accessibility service three screenshots a second, and the agents need some. */
const REST_MILLISECONDS = 700;
const MAX_PIXELS = 1200;
const MIN_MARK = 96;
const CROP_SHAPE = 3 / 4;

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

class LiveDisplay {
  /** Empty while there is no such display. */
  #phone = "";
  #watching = new AbortController();
  #interruption = "";
  /** @type {Screenshot | undefined} */
  #shot;
  /** @type {Rect | undefined} */
  #target;
  #activity = "";
  #isBackground;
  #prefix;
  #details;
  /** The ids of the approvals that have no lease: as they are now, and as they were when the picture was taken. */
  #unleased = { now: "", pictured: "" };
  #refresh = throttled(REST_MILLISECONDS, () => this.#takePicture());

  /** @param {boolean} isBackground */
  constructor(isBackground) {
    this.#isBackground = isBackground;
    this.#prefix = isBackground ? "background-" : "";
    this.#details = byIdAs(`${this.#prefix}screen-details`, HTMLDetailsElement);
    document.addEventListener("visibilitychange", () => this.#watch());
    this.#details.addEventListener("toggle", this.#refresh);
    this.#part("refresh").addEventListener("click", this.#refresh);
  }

  /**
   * @param {string} phone
   * @param {Work | undefined} work
   * @param {unknown[]} facts If one of these has changed, so may the picture have.
   * @param {string} [unleased]
   */
  show(phone, work, facts, unleased = "") {
    if (phone !== this.#phone) {
      this.#phone = phone;
      this.#blank("Waiting for the screen…");
      this.#watch();
    }
    this.#target = work?.target;
    if (this.#shot) this.#draw(this.#shot.note);
    fill(this.#part("last-target"), work?.target && `Marked: ${work.doing}`);
    this.#unleased.now = unleased;
    const isOutdated = this.#unleased.pictured !== "" && this.#unleased.pictured !== unleased;
    const now = JSON.stringify([work?.inputs, ...facts]);
    if (now !== this.#activity || isOutdated) sleep(REST_MILLISECONDS / 2).then(this.#refresh);
    this.#activity = now;
  }

  /** @param {string} id */
  #part(id) {
    return byId(`${this.#prefix}${id}`);
  }

  /** @param {string} why Why there is no picture, or what is odd about it. */
  #draw(why) {
    const label = this.#isBackground ? "The background display" : "The phone's screen";
    fill(this.#part("picture"), this.#shot && picture(this.#shot, this.#target, label));
    fill(this.#part("no-picture"), why);
  }

  /** @param {string} why */
  #blank(why) {
    this.#shot = undefined;
    this.#draw(why);
    fill(this.#part("screen-text"));
  }

  async #takePicture() {
    const [{ signal }, phone] = [this.#watching, this.#phone];
    if (!phone || signal.aborted || this.#interruption) return;
    this.#unleased.pictured = this.#unleased.now;
    const taking = call(phone, "TakeScreenshot", { maxSize: MAX_PIXELS }, this.#isBackground);
    const taken = await taking.catch((error) => String(error.message));
    if (signal.aborted || this.#interruption) return;
    this.#shot = typeof taken === "string" ? undefined : taken;
    this.#draw(typeof taken === "string" ? `No picture: ${taken}` : taken.note);
    if (!this.#details.open) return;
    const reading = call(phone, "ReadScreen", { textOnly: true }, this.#isBackground).then(({ screen }) => screen.text);
    const text = await reading.catch((error) => String(error.message));
    if (!signal.aborted) fill(this.#part("screen-text"), text);
  }

  async #watch() {
    this.#watching.abort();
    if (document.hidden || !this.#phone) return;
    this.#watching = new AbortController();
    const { signal } = this.#watching;
    const hear = (/** @type {PhoneEvent} */ event) => {
      if (event.topic !== "screen") return;
      this.#interruption = event.error?.message ?? event.message?.interruption ?? "";
      if (this.#interruption) this.#blank(`No picture: ${this.#interruption}`);
      else this.#refresh();
    };
    while (!signal.aborted) {
      await follow(`${displayPath(this.#phone, this.#isBackground)}/screen`, hear, signal).catch(() => {});
      if (!signal.aborted) this.#blank("No picture: the console does not answer");
      await sleep(1000);
    }
  }
}

const [main, background] = [new LiveDisplay(false), new LiveDisplay(true)];

/** @param {import("./phone.js").Phone} chosen */
export function showScreen({ name, drivers, approvals }) {
  const { holder, backgroundHolder, paused } = drivers?.sharing ?? {};
  // An approval with no lease is not about the screen, and needs a picture only to take it out of the last one.
  const hasNoLease = (/** @type {Approval} */ { kind, agent, token }) =>
    kind === "APPROVAL_KIND_ACTION" &&
    ![holder, backgroundHolder].some((it) => it?.agent === agent && it.token === token);
  const unleased = approvals.flatMap((it) => (hasNoLease(it) ? it.id : [])).join();
  const leased = approvals.flatMap((it) => (hasNoLease(it) ? [] : it.id));
  // The owner's controls are in the picture but not in the tree, and so is all of an app that draws its own UI.
  const controls = [drivers?.message, holder?.agent, backgroundHolder?.agent, paused, leased];
  main.show(name, drivers, controls, unleased);
  const work = drivers?.background;
  byId("background-screen").hidden = !work;
  background.show(work ? name : "", work, [backgroundHolder?.agent, paused]);
}
