// A Goal's records, newest first. Each unfolds to its receipt.

import { records } from "../api.js";
import { h } from "../dom.js";
import { address, chosen } from "../place.js";
import { moment, sentence } from "../words.js";
import { chip, more, nothing, panel, searchBox, shown } from "./frame.js";
import { latestRecords, readTurns, turnOf } from "./history.js";
import { cost } from "./turns.js";

/** @import { Entry } from "../api.js" */
/** @import { Turn } from "./history.js" */

/** @type {Record<string, (entry: Entry) => boolean>} */
const FILTERS = {
  All: () => true,
  Charges: ({ events = [] }) => events.some(({ type }) => type === "turn.settled" || type.startsWith("debit.")),
  "By owners": ({ by }) => Boolean(by?.startsWith("owner:")),
  Refused: ({ refusal }) => Boolean(refusal),
};

/** @param {string} goal @param {number | null} asOf */
export async function timelinePanel(goal, asOf) {
  const wanted = shown("timeline", 12);
  const filter = chosen("records", "All");
  const words = chosen("Find a record", "").toLowerCase().split(/\s+/);
  const test = (/** @type {Entry} */ entry) => FILTERS[filter](entry) && hasWords(entry, words);
  const { entries, hasMore } = await latestRecords(goal, asOf, wanted, test);
  // New records must not push out one that is being read.
  const older = unfolded(goal).filter((seq) => seq < (entries.at(-1)?.seq ?? 0));
  entries.push(...(await records(older)).filter(test));
  const settled = entries.flatMap((entry) => turnOf(entry, "turn.settled") ?? []);
  const turns = new Map((await readTurns(goal, settled, asOf)).map((turn) => [turn.turn, turn]));
  const rows = entries.map((entry) => row(entry, turns.get(turnOf(entry, "turn.settled") ?? "")));
  const chips = Object.keys(FILTERS).map((label) => chip("records", label, label === filter, label));
  return panel(
    "Timeline",
    searchBox("Find a record"),
    h("div.chips", chips),
    rows.length
      ? h("ol.folds", { "data-goal": goal }, rows)
      : nothing(hasMore ? "None of its latest records matches." : "No record matches."),
    hasMore && more("timeline", wanted),
  );
}

/** @param {Entry} entry @param {string[]} wanted */
function hasWords({ seq, by, words }, wanted) {
  const said = words.map(({ parts }) => parts.map(({ text }) => text).join(""));
  const text = `#${seq} ${by ?? ""} ${said.join(" ")}`.toLowerCase();
  return wanted.every((word) => text.includes(word));
}

/** @param {string} goal */
function unfolded(goal) {
  const rows = document.querySelectorAll(`[data-goal="${CSS.escape(goal)}"] > li:has([open])`);
  return [...rows].map((row) => Number(row.getAttribute("data-key")));
}

/** @param {Entry} entry @param {Turn} [turn] The Turn that it settled, as that stands now. */
function row({ words, ...record }, turn) {
  const { seq, at, by, hash, refusal, events = [] } = record;
  const told = words.map((said) => h("span.event.text.clamped", sentence(said)));
  const wasReplaced = turn?.late && events.some((event) => event.settlement === "expired");
  const since = turn && (turn.corrected || turn.voided || wasReplaced) && h("span.cost", h("b", "Now:"), cost(turn));
  return h(
    `li.${refusal ? "refused" : ""}`,
    { "data-key": seq },
    h(
      "details",
      h(
        "summary",
        h("span.what", told, since),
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
