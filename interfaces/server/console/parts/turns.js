// A Goal's Turns and calls, newest first, each with what it costs now.

import { h } from "../dom.js";
import { amounts, count, moment, name, spoken } from "../words.js";
import { more, nothing, panel, pill, shown } from "./frame.js";
import { latestRecords, readTurns, turnOf } from "./history.js";

/** @import { Turn } from "./history.js" */

/** @param {string} goal @param {number | null} asOf */
export async function turnsPanel(goal, asOf) {
  const wanted = shown("turns", 5);
  const { entries, hasMore } = await latestRecords(goal, asOf, wanted, (it) => Boolean(turnOf(it, "turn.admitted")));
  const ids = entries.flatMap((entry) => turnOf(entry, "turn.admitted") ?? []);
  const turns = await readTurns(goal, ids, asOf);
  const none = nothing(hasMore ? "Its latest records admit no Turn." : "It has had no Turn.");
  return panel("Turns", null, turns.length ? h("ul.rows", turns.map(row)) : none, hasMore && more("turns", wanted));
}

/** @param {Turn} turn */
function row(turn) {
  const labels = Object.entries(turn.labels).map(([label, value]) => [" · ", `${label} `, name(String(value))]);
  const state = turn.outcome ?? turn.settlement ?? "under way";
  const calls = turn.calls && `${count(turn.calls, "call")}: ${amounts(turn.call_debits ?? {}) || "nothing yet"}`;
  const within = turn.call && [" call", turn.within && [" in ", name(turn.within)], ","];
  return h(
    "li.turn",
    { "data-key": turn.turn },
    h(
      "div.what",
      h("p", h("span.id", turn.turn), h("span.faint", within, ` ${spoken(state)}`)),
      h("p.small.faint", `${moment(turn.admitted_at)} · `, name(turn.agent), labels),
    ),
    h("div.sums", h("p.cost", cost(turn)), Boolean(calls) && h("p.small.faint", `and ${calls}`)),
  );
}

/** @param {Turn} turn */
export function cost({ state, reserve, debits, voided, corrected, estimated }) {
  if (state !== "settled") return [h("span.faint", amounts(reserve)), pill("reserved")];
  if (voided) return [h("s.faint", amounts(debits)), pill("voided")];
  return [h("span", amounts(debits) || "nothing"), corrected && pill("corrected"), estimated && pill("estimate")];
}
