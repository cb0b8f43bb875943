// What a card's records show. A fact with nothing to say is left out.

import { h } from "../dom.js";
import { amounts, capitalised, count, distance, moment, spoken } from "../words.js";
import { nothing, panel, pill } from "./frame.js";

/** @typedef {import("../ledger").Views["card"]["result"]} Card */

const ACTIVITY = {
  running: "Running, with recent signs of work",
  waiting: "Waiting, with a live host to wake it",
  unconfirmed: "Unconfirmed: no recent sign of anyone",
  idle: "Idle",
};

/** @param {Card} card */
export function factsPanel(card) {
  const { now, run, audit, loop, recovery } = card;
  /** @type {Record<string, (string | false | null | undefined)[] | null | undefined>} */
  const facts = {
    Activity: [
      ACTIVITY[card.execution],
      ...card.turns.map(
        (it) =>
          `Turn ${it.turn} of ${it.agent}: active ${distance(it.active_at, now)}, expires ${distance(it.deadline, now)}`,
      ),
    ],
    Spent: [amounts(card.totals) || "Nothing", card.delivered > 0 && `${count(card.delivered, "Turn")} made progress`],
    Run: run && [
      `${run.run} in ${run.workspace} ${run.reason ? `stopped (${spoken(run.reason)})` : run.stale ? "has gone stale" : "is going"}`,
      `${run.steps_used} of ${count(run.steps, "step")} used · merge policy: ${run.merge_policy}`,
    ],
    Audit: audit && [
      `Claim ${audit.claim}: ${spoken(audit.state)}${audit.saved ? ", once the holds end" : ""}`,
      audit.auditor && `${audit.auditor}, attempt ${audit.attempt}`,
      audit.cause && `Failed ${count(audit.failures, "time")}: ${audit.cause}`,
      audit.retry_at && `The retry is at ${moment(audit.retry_at)}`,
      ...audit.fixes.map((fix) => `Fix: ${fix}`),
    ],
    Metric: loop && [
      `Best ${loop.best ?? "none"}, last ${loop.last ?? "none"}; ${loop.direction === "min" ? "lower" : "higher"} is better`,
      `Iteration ${loop.iteration}; ${loop.stalls} of ${loop.plateau} readings without a gain`,
      loop.cause && `The measurement failed: ${loop.cause}`,
    ],
    Provider: [card.model, recovery && `Failed ${count(recovery.steps, "time")}: ${recovery.cause}`],
    Judged: card.judgments.map(
      (it) => `${it.by} ${it.choice === "fix" ? "chose" : "put off"} this fix: ${it.durable_fix}`,
    ),
    Host: [card.host],
  };
  const rows = Object.entries(facts).map(([name, lines]) => {
    const told = lines?.filter(Boolean) ?? [];
    return (
      told.length > 0 &&
      h(
        "div",
        { "data-key": name },
        h("dt", name),
        told.map((line) => h("dd.text", line)),
      )
    );
  });
  return panel("Evidence", null, h("dl.facts", rows));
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
