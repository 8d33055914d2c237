// One display's driver and queue, with the owner's Talk and Evict for them.

import { call } from "./api.js";
import { act, button, byId, byIdAs, clock, disarm, element, fill, list } from "./dom.js";
import { agentName, name, quoted } from "./words.js";

/** @param {AgentName} who */
export const only = ({ agent, token }) => ({ agent, token });

export class Seat {
  #phone = "";
  /** @type {AgentName | undefined} */
  #driver;
  /**
   * Who had the display when the owner began to type. The message is for them, and not for whoever has it by its end.
   * @type {{ phone: string, to: AgentName | undefined } | undefined}
   */
  #addressee;
  #driversTime = 0;
  #prefix;
  #showQueue;

  /** @param {string} prefix Of the ids of its elements. */
  constructor(prefix) {
    this.#prefix = prefix;
    this.field = byIdAs(`${prefix}talk-text`, HTMLInputElement);
    this.#showQueue = list(
      byId(`${prefix}queue`),
      (/** @type {Driver & { key: string }} */ waiter) => waiter.key,
      (waiter) => this.#row(waiter),
    );
    byId(`${prefix}evict`).addEventListener("click", () => {
      const who = this.#driver;
      if (who) act(call(this.#phone, "Evict", { who }), `Evicted ${agentName(who)}.`);
    });
    this.field.addEventListener("input", () => {
      this.#addressee = this.field.value ? (this.#addressee ?? { phone: this.#phone, to: this.#driver }) : undefined;
    });
    byId(`${prefix}talk`).addEventListener("submit", async (event) => {
      event.preventDefault();
      const { phone, to } = this.#addressee ?? { phone: this.#phone, to: this.#driver };
      this.#addressee = undefined;
      const done = to ? `Sent to ${agentName(to)}.` : "Sent.";
      if (await act(call(phone, "Talk", { text: this.field.value, to }), done)) this.field.value = "";
    });
  }

  /**
   * @param {import("./phone.js").Phone} chosen
   * @param {{ holder?: Driver, queue?: Driver[], work?: Work }} display
   * @param {import("./dom.js").Child[]} notes They go under the driver.
   */
  show({ name: phone, drivers, driversTime }, { holder, queue = [], work }, notes = []) {
    if (phone !== this.#phone) this.#addressee = undefined;
    const before = JSON.stringify([this.#phone, this.#driver]);
    [this.#phone, this.#driver, this.#driversTime] = [phone, holder && only(holder), driversTime];
    const evict = byIdAs(`${this.#prefix}evict`, HTMLButtonElement);
    if (JSON.stringify([phone, this.#driver]) !== before) disarm(evict);
    evict.disabled = !holder;
    const lines = drivers ? [...this.#describe(holder, work), ...notes] : [element("p", "soft", "Not known.")];
    fill(byId(`${this.#prefix}driver`), ...lines);

    /** @type {Map<string, number>} */
    const seen = new Map();
    const keyed = queue.map((waiter) => {
      // Several sessions may wait under one name.
      const key = JSON.stringify([phone, only(waiter)]);
      seen.set(key, (seen.get(key) ?? 0) + 1);
      return { ...waiter, key: `${key}${seen.get(key)}` };
    });
    if (this.#showQueue(keyed)) disarm(byId(`${this.#prefix}queue`));
  }

  /** @param {number} seconds */
  #since(seconds) {
    return clock(this.#driversTime - seconds * 1000);
  }

  /** @param {Driver} waiter */
  #row(waiter) {
    const [who, shown, words] = [only(waiter), agentName(waiter), element("div", "grow")];
    const up = button("Move up", "small", () => act(call(this.#phone, "MoveUp", { who }), `${shown} is next.`), shown);
    const drop = button("Drop", "small", () => act(call(this.#phone, "Evict", { who }), `Dropped ${shown}.`), shown);
    const update = (/** @type {Driver} */ { note, seconds, awaitsAnswer }) => {
      const since = element("span", "soft", awaitsAnswer ? "waits for an answer" : this.#since(seconds));
      fill(words, element("p", "", element("bdi", "name", shown), " ", since), element("p", "soft", quoted(note)));
    };
    return { node: element("li", "", words, up, drop), update };
  }

  /**
   * @param {Driver | undefined} holder
   * @param {Work | undefined} work
   */
  #describe(holder, work) {
    if (!holder) return [element("p", "who soft", "Nobody")];
    const { doing = "", message = "", rules = [] } = work ?? {};
    const since = element("span", "soft", "for ", this.#since(holder.seconds));
    return [
      element("p", "who", element("bdi", "name", agentName(holder)), " ", since),
      holder.note && element("p", "", quoted(holder.note)),
      doing && element("p", "soft", `Now: ${doing}`),
      message && element("p", "said", message),
      rules.length > 0 &&
        element("p", "chips soft", "May", ...rules.map((rule) => element("span", "tag rule", name(rule)))),
    ];
  }
}
