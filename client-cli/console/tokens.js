// The chosen phone's tokens: what each may do, and what it has spent.

import { call, throttled } from "./api.js";
import { act, button, byId, element, fill, list } from "./dom.js";
import { name, time } from "./words.js";

/** A payment leaves a token's day, and a token expires, with no line in the journal. This asks only the daemon. */
const REFRESH_MILLISECONDS = 60_000;

let phone = "";
const showRows = list(byId("tokens"), (/** @type {Token} */ token) => `${phone} ${token.name}`, row);

const load = throttled(300, async () => {
  const asked = phone;
  const { tokens } = await call(asked, "ListTokens");
  if (asked === phone) showRows(tokens);
});

/** @param {import("./phone.js").Phone} chosen */
export function showTokens(chosen) {
  if (chosen.name !== phone) showRows([]);
  phone = chosen.name;
  load();
}

/** @param {Token} token */
function row(token) {
  const [on, words, spent] = [phone, element("div", "grow"), element("p", "spent")];
  const revoke = () => {
    if (confirm(`Revoke ${token.name}? Its agents and tasks end, and it cannot be brought back.`)) {
      act(call(on, "RevokeToken", { name: token.name }), `Revoked ${token.name}.`);
    }
  };
  const update = (/** @type {Token} */ { access, allow, apps, limits, expires, spent: sums }) => {
    const listed = (/** @type {string} */ word, /** @type {string[]} */ items = []) =>
      items.length > 0 && `${word} ${items.join(", ")}`;
    const hasExpired = Boolean(expires) && Date.parse(expires) <= Date.now();
    const terms = [
      `${name(access)} access`,
      listed("only to", limits?.recipients),
      listed("rules only in", limits?.apps),
      listed("only", apps?.only),
      listed("never", apps?.deny),
      expires && `${hasExpired ? "expired" : "until"} ${time(expires)}`,
    ];
    const rules = allow.map((rule) => element("span", "tag rule", name(rule)));
    const tags = [...rules, hasExpired && element("span", "tag bad", "expired")];
    const heading = element("p", "chips", element("span", "name", token.name), ...tags);
    fill(words, heading, element("p", "soft", terms.filter(Boolean).join(" · ")));
    const cap = limits?.maxAmount ? `of ${limits.maxAmount} a day` : "in 24 hours";
    const isShown = sums.length > 0 || Boolean(limits?.maxAmount);
    fill(
      spent,
      ...(isShown ? [element("span", "name", sums.join(" + ") || "Nothing"), element("span", "soft", cap)] : []),
    );
  };
  return { node: element("li", "", words, spent, button("Revoke", "small", revoke, token.name)), update };
}

setInterval(() => phone && !document.hidden && load(), REFRESH_MILLISECONDS);
