// A Goal's records, newest first. Each unfolds to its receipt.

import { records, view } from "../api.js";
import { h } from "../dom.js";
import { address } from "../place.js";
import { moment, sentence } from "../words.js";
import { more, panel, shown } from "./frame.js";

/** @import { Entry } from "../api.js" */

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

/** @param {Entry} entry */
function row({ words, ...record }) {
  const { seq, at, by, hash, refusal } = record;
  const told = words.map((said) => h("span.event.text.clamped", sentence(said)));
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
        h("pre", { tabindex: 0 }, JSON.stringify(record, null, 2)),
      ),
    ),
  );
}
