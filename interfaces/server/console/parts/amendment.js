// A contract and what would replace it, side by side, with what differs marked.

import { h } from "../dom.js";
import { spoken } from "../words.js";

/** @typedef {import("../ledger").Views["proposal"]["result"]} Amendment */
/** @typedef {Amendment["old"]} Contract */

/** @param {Amendment} amendment */
export function sideBySide({ old, new: proposed, revision, change }) {
  return h(
    "div.amendment",
    h("p", change === "syntax" ? "This changes only the syntax." : "This changes the substance of the contract."),
    h("div.sides", side(`Now: revision ${revision}`, old, proposed, "del"), side("Proposed", proposed, old, "ins")),
  );
}

/**
 * @param {string} title
 * @param {Contract} own
 * @param {Contract} other
 * @param {"del" | "ins"} mark
 */
function side(title, own, other, mark) {
  const marked = (/** @type {string[]} */ items, /** @type {string[]} */ others) =>
    items.map((item) => h("li", others.includes(item) ? item : h(mark, item)));
  return h(
    "section",
    { "aria-label": title },
    h("h3", title),
    h("p.text.objective", difference(own.objective, other.objective, mark)),
    own.criteria.length ? h("ol.text", marked(own.criteria, other.criteria)) : h("p.faint", "No criteria."),
    own.loop && h("ul.text", marked(terms(own), terms(other))),
  );
}

/** @param {Contract} contract */
function terms({ loop }) {
  return Object.entries(loop ?? {}).map(([name, value]) => `${spoken(name)}: ${value}`);
}

/**
 * A text, with the words between what it shares with another at each end marked.
 * @param {string} own
 * @param {string} other
 * @param {string} mark
 */
function difference(own, other, mark) {
  const [words, others] = [own.split(/(\s+)/), other.split(/(\s+)/)];
  const most = Math.min(words.length, others.length);
  let [before, after] = [0, 0];
  while (before < most && words[before] === others[before]) before += 1;
  while (before + after < most && words.at(-1 - after) === others.at(-1 - after)) after += 1;
  const changed = words.slice(before, words.length - after).join("");
  return [words.slice(0, before).join(""), changed && h(mark, changed), words.slice(words.length - after).join("")];
}
