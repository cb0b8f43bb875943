// What surrounds every page, and the pieces that pages are made of.

import { signOut } from "../api.js";
import { h } from "../dom.js";
import { address, choose, chosen, here, travel } from "../place.js";
import { accountName, moment, number, sentence, spoken } from "../words.js";

/** @import { Entry } from "../api.js" */
/** @import { Child } from "../dom.js" */
/**
 * Who is looking, at what, and when. `mayAct` is for an owner in the present, and `mayManage` for one of the whole ledger.
 * @typedef {import("../place.js").Place & import("../api.js").Session & { head: number, mayAct: boolean, mayManage: boolean }} Scene
 */

/** @type {Record<string, string>} */
const TONES = {
  active: "good",
  completed: "accent",
  paused: "bad",
  waiting: "warning",
  auditing: "warning",
  verified: "good",
  blocked: "bad",
  done: "good",
  deferred: "warning",
  estimate: "warning",
  corrected: "accent",
};

/** @param {Scene} scene */
export function header({ actor, asOf, page, labels }) {
  const tab = (/** @type {Scene["page"]} */ to, /** @type {string} */ label) =>
    h("a", { href: address({ page: to }), "aria-current": page === to && "page" }, label);
  const leave = () => signOut().then(() => location.reload());
  return h(
    "header.top",
    h("a.brand", { href: address({ page: "overview" }) }, h("img", { src: "console/icon.svg", alt: "" }), "Turnledger"),
    !labels && h("nav", tab("overview", "Overview"), tab("spending", "Spending")),
    asOf === null ? h("span.pill.good.live", "Live") : h("span.pill.warning", `As of #${asOf}`),
    h("span.actor.faint", actor),
    h("button.quiet", { onclick: leave }, "Sign out"),
  );
}

/**
 * The slider. It stands where the reader has dragged it, even while the page is still catching up.
 * @param {number} head @param {Entry} record
 */
export function scrubber(head, record) {
  const { asOf } = here();
  const go = (/** @type {{ target: HTMLInputElement }} */ { target }) => {
    const seq = Math.round(target.valueAsNumber);
    if (seq >= 1) travel(seq < head ? seq : null);
  };
  const bounds = { min: 1, max: head, value: asOf ?? head };
  return h(
    `footer.scrubber.${asOf === null ? "" : "past"}`,
    h("label.seq", "Record #", h("input", { type: "number", ...bounds, onchange: go })),
    h("input", { type: "range", ...bounds, oninput: go, "aria-label": "Go back to an earlier record" }),
    h("span.about.faint", record && [h("time", moment(record.at)), h("span", " · ", sentence(record.words[0]))]),
    h("button", { onclick: () => travel(null), disabled: asOf === null }, "Back to now"),
  );
}

/** @param {string} title @param {Child} aside @param {...Child} body */
export function panel(title, aside, ...body) {
  return h(
    "section.panel",
    { "data-key": title, "aria-label": title, tabindex: -1 },
    h("header", h("h2", title), aside),
    body,
  );
}

/** @param {string} word */
export function pill(word, tone = TONES[word] ?? "") {
  return h(`span.pill.${tone}`, spoken(word));
}

/** @param {string} goal */
export function goalLink(goal) {
  return h("a.id", { href: address({ page: "goal", id: goal }) }, goal);
}

/** @param {{ budget: string, of?: string[] | null }} account */
export function budgetLink(account) {
  return h(
    "a.id",
    { href: address({ page: "budget", id: account.budget, of: account.of ?? [] }) },
    accountName(account),
  );
}

/**
 * A bar that is solid as far as is sure, and lighter for what is reserved or estimated.
 * @param {number} sure @param {number} all @param {number} room
 */
export function bar(sure, all, room) {
  const width = (/** @type {number} */ part) => ({
    width: `${(100 * part) / Math.max(room, all, 1)}%`,
    height: "100%",
  });
  return h("svg.meter", { "aria-hidden": "true" }, h("rect.unsure", width(all)), h("rect", width(sure)));
}

/** Its first column names each row, and the others are figures. @param {string[]} headings @param {Child[][]} rows */
export function table(headings, rows) {
  const cells = (/** @type {string} */ tag, /** @type {Child[]} */ row) =>
    h(
      "tr",
      row.map((cell) => h(tag, cell)),
    );
  return h(
    "table",
    h("thead", cells("th", headings)),
    h(
      "tbody",
      rows.map((row) => cells("td", row)),
    ),
  );
}

/**
 * One of a row of filters.
 * @param {string} filter
 * @param {string} value
 * @param {boolean} isOn
 * @param {string} label
 * @param {number} [matches]
 */
export function chip(filter, value, isOn, label, matches) {
  const attributes = { "data-key": value, "aria-pressed": String(isOn), onclick: () => choose(filter, value) };
  return h("button.chip", attributes, label, matches !== undefined && h("span.faint", ` ${number(matches)}`));
}

/** What is typed into it is chosen under its label. @param {string} label */
export function searchBox(label) {
  const oninput = (/** @type {{ target: HTMLInputElement }} */ event) => choose(label, event.target.value);
  return h("input", {
    type: "search",
    dir: "auto",
    placeholder: label,
    "aria-label": label,
    value: chosen(label, ""),
    oninput,
  });
}

/** @param {Child} text */
export function nothing(text) {
  return h("p.nothing", text);
}

/**
 * How many items of a list the reader has asked for.
 * @param {string} list
 * @param {number} atFirst
 */
export function shown(list, atFirst) {
  return chosen(`shown ${list}`, atFirst);
}

/**
 * The button that lengthens a list.
 * @param {string} list
 * @param {number} listed
 * @param {number} [total]
 */
export function more(list, listed, total = Infinity) {
  const label = Number.isFinite(total) ? `Show more (${number(total - listed)} left)` : "Show more";
  return total > listed && h("button.more", { onclick: () => choose(`shown ${list}`, listed * 3) }, label);
}
