// What a card's records show. A fact with nothing to say is left out.

import { h } from "../dom.js";
import { capitalised, sentence } from "../words.js";
import { nothing, panel, pill } from "./frame.js";

/** @typedef {import("../ledger").Views["card"]["result"]} Card */
/** @typedef {NonNullable<Card["words"]>} CardWords */

const SUBJECTS = /** @type {const} */ (["activity", "spent", "run", "audit", "metric", "provider", "judged"]);

/** @param {Card} card @param {CardWords} words */
export function factsPanel({ host, run }, words) {
  const rows = SUBJECTS.map((subject) => fact(capitalised(subject), words[subject].map(sentence)));
  const note = fact("Before this Run", run?.note ? [run.note.text] : []);
  return panel("Evidence", null, h("dl.facts", rows, note, fact("Host", host ? [host] : [])));
}

/** Why a Goal is in its state. @param {CardWords["why"]} why */
export function reasons(why) {
  return why.map(({ lead, quote }) =>
    h("div.reason", h(quote ? "p.faint" : "p.text", sentence(lead)), quote && h("p.text", quote)),
  );
}

/** What else a command would bring about. @param {CardWords["on_resume"]} effects */
export function warnings(effects) {
  return effects.map((effect) => h("p.callout.warning", sentence(effect)));
}

/** @param {string} name @param {import("../dom.js").Child[]} lines */
function fact(name, lines) {
  const told = lines.map((line) => h("dd.text", line));
  return told.length > 0 && h("div", { "data-key": name }, h("dt", name), told);
}

/**
 * The criteria, with each blocker under the requirement that it stands in the way of.
 * @param {Card} card
 */
export function contractPanel({ criteria, requirements, blockers, revision, kind }) {
  const rows = criteria.map((criterion, index) =>
    h(
      "li",
      h("div.line", h("span.text.what", criterion), requirements && pill(requirements[index])),
      blockers.filter((blocker) => blocker.criterion === index + 1).map(blocker),
    ),
  );
  const about = h("span.small.faint", `${capitalised(kind)} · revision ${revision}`);
  return panel("Criteria", about, rows.length ? h("ol.criteria", rows) : nothing("It has only its objective."));
}

/** @param {Card["blockers"][number]} report */
function blocker({ kind, summary, reason, why_blocked: why, owner, next_action: action, expected_result: expected }) {
  const said = (/** @type {string} */ label, /** @type {string | null | undefined} */ text) =>
    text && h("p.text", h("b", `${label}: `), text);
  return h(
    "div.blocker",
    said(kind === "external" ? "Blocked" : "In the way", summary ?? reason),
    summary && said("Reason", reason),
    said("Why", why),
    said(owner ? `For ${owner}` : "To do", action),
    said("Expected", expected),
  );
}
