// A Goal's records, newest first. Each unfolds to its receipt.
//
// An event reads as its name and whichever of a few common fields it has, so a new kind of event needs no code here.

import { records, view } from "../api.js";
import { h } from "../dom.js";
import { address } from "../place.js";
import { amounts, capitalised, moment, spoken } from "../words.js";
import { more, panel, shown } from "./frame.js";

/** @import { Entry } from "../api.js" */
/** @typedef {NonNullable<Entry["events"]>[number]} LedgerEvent */

const IDS = ["turn", "todo", "claim", "proposal", "act", "run", "worker", "obligation", "budget", "model"];
const WORDS = ["outcome", "settlement", "verdict", "stop_reason", "kind"];
const TEXTS = ["summary", "report", "reason", "cause"];

/** @param {string} goal @param {number | null} asOf */
export async function timelinePanel(goal, asOf) {
  const wanted = shown("timeline", 12);
  const { records: history } = await view("history", { goal, last: wanted + 1 }, asOf);
  const entries = await records(history.slice(-wanted).reverse());
  return panel(
    "Timeline",
    null,
    h("ol.timeline", entries.map(row)),
    history.length > wanted && more("timeline", wanted),
  );
}

/**
 * A record in a few words.
 * @param {Entry} entry
 */
export function headline({ refusal, events, command }) {
  if (refusal) return `Refused ${command?.op}`;
  return events?.length ? capitalised(spoken(events[0].type)) : `Sent ${command?.op}`;
}

/** @param {Entry} entry */
function row(entry) {
  const { seq, at, by, hash, refusal, events } = entry;
  const told = events?.length ? events.map(tell) : line(headline(entry), refusal?.code, refusal?.message);
  return h(
    `li.${refusal ? "refused" : ""}`,
    { "data-key": seq },
    h(
      "details",
      h(
        "summary",
        h("span.what", told),
        h("span.when.faint", h("span", by ?? "the ledger"), h("span", `${moment(at)} · #${seq}`)),
      ),
      h(
        "div.receipt",
        h("p.line", h("b", `Receipt #${seq}`), h("a", { href: address({ asOf: seq }) }, "See the Goal as it was then")),
        h("p.hash.faint", hash),
        h("pre", { tabindex: 0 }, JSON.stringify(entry, null, 2)),
      ),
    ),
  );
}

/** @param {LedgerEvent} event */
function tell(event) {
  const first = (/** @type {string[]} */ names) =>
    names.map((name) => event[name]).find((value) => typeof value === "string");
  const [word, sums] = [first(WORDS), event.debits ?? event.reserve ?? event.added];
  const facts = [first(IDS), word && spoken(word), sums && amounts(sums)].filter(Boolean).join(" · ");
  return line(
    capitalised(spoken(event.type)),
    facts,
    first(TEXTS) ?? event.terms?.text ?? event.report?.reason ?? event.contract?.objective,
  );
}

/** @param {string} title @param {string | undefined} facts @param {string | undefined} text */
function line(title, facts, text) {
  return [h("span.event", h("b", title), " ", h("span.faint", facts)), text && h("span.text.clamped", text)];
}
