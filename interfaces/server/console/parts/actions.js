// What an owner can do. Each reads what it is about afresh, and shows that before it sends anything.

import { Refused, view } from "../api.js";
import { h } from "../dom.js";
import { amount, count, moment, spoken } from "../words.js";
import { sideBySide } from "./amendment.js";
import { ask, explain, field, notify, typed } from "./dialog.js";

/** @import { Views } from "../ledger" */
/** @import { Command } from "../api.js" */

/** @param {string} label @param {() => unknown} action */
export function button(label, action, tone = "") {
  const onclick = () =>
    Promise.resolve()
      .then(action)
      .catch((error) => notify(explain(error)));
  return h(`button.${tone}`, { onclick, "data-key": label }, label);
}

/** @param {string} goal */
export const pausing = (goal, reason = "Paused from the console") => ({ op: "hold.place", goal, kind: "user", reason });

/** @param {string} goal */
export function pause(goal) {
  const body = [
    h("p", "No Turn is admitted until you resume it. Turns under way can still be settled."),
    field("Reason (optional)", "reason"),
  ];
  ask(`Pause ${goal}?`, body, { label: "Pause", command: (form) => pausing(goal, typed(form, "reason")) });
}

/** @param {string} goal */
export function stop(goal) {
  const body = [
    h("p", "This cannot be undone. Turns under way can still be settled."),
    field("Reason (optional)", "reason"),
    field("Count the work as finished, with no audit", "finished", { type: "checkbox" }),
  ];
  const command = (/** @type {FormData} */ form) => ({
    op: "goal.stop",
    goal,
    reason: typed(form, "reason"),
    finished: form.has("finished"),
  });
  ask(`Stop ${goal} for good?`, body, { label: "Stop", tone: "danger", command });
}

export function correctClock() {
  const body = [
    h("p", "This sets the ledger's time to its clock's, so check that the clock is right."),
    h("p", "Records with a later date then count as written now."),
    field("Reason", "reason", { required: true }),
  ];
  ask("Correct the ledger's time?", body, {
    label: "Correct",
    command: (form) => ({ op: "clock.correct", reason: form.get("reason") }),
  });
}

/**
 * Resume or Continue, whichever the view `resume` offers, or no button.
 * @param {Views["resume"]["result"] | undefined} offer
 */
export function goOnButton(offer) {
  if (!offer?.eligible) return null;
  const command = /** @type {Command} */ (offer.command);
  if (offer.how === "continue") return button("Continue", () => continueRun(offer.goal, command), "primary");
  return button(offer.how === "recheck" ? "Recheck" : "Resume", () => resume(offer, command), "primary");
}

/** @param {Views["resume"]["result"]} offer @param {Command} command */
async function resume({ goal, how }, command) {
  const { holds, hold_reasons: reasons, wait, audit, next } = await view("card", { goal });
  const ending = [
    ...holds.map((kind, index) => h("li", h("b", `The ${spoken(kind)} hold: `), reasons[index])),
    wait && wait.kind !== "background" && h("li", h("b", `The wait until ${moment(wait.due_at)}: `), wait.reason),
    audit?.retry_at && h("li", h("b", "The wait for the audit's retry")),
  ];
  const body = [
    h("p", how === "recheck" ? "One Turn may check whether the blockers still stand, despite:" : "This ends:"),
    h("ul.text", ending),
    next.then && h("p.text", h("b", "First: "), next.text),
  ];
  const label = how === "recheck" ? "Recheck" : "Resume";
  async function unlessHeldAnew() {
    const latest = await view("card", { goal });
    if (JSON.stringify([latest.holds, latest.hold_reasons]) === JSON.stringify([holds, reasons])) return command;
    throw new Refused({
      code: "conflict",
      message: "Its holds have changed since you opened this.",
      next: "Cancel, and look again.",
    });
  }
  ask(`${label} ${goal}?`, body, { label, command: unlessHeldAnew });
}

/** @param {string} goal @param {Command} command */
async function continueRun(goal, command) {
  const { run, workspace, reason, steps, budgets } = await view("run", { goal, run: String(command.from) });
  const fresh = [count(steps, "step"), ...budgets.map(({ limit, unit }) => amount(limit, unit))].join(" and ");
  const body = [
    h("p", `Run ${run} ${reason ? `stopped (${spoken(reason)})` : "has gone stale"}.`),
    h("p", `Run ${command.run} will take up its work in ${workspace}, with a fresh ${fresh}.`),
  ];
  ask(`Continue ${goal}?`, body, { label: "Continue", command: () => command });
}

/**
 * Approves a gate, or marks an action done, only if it still reads as it was shown.
 * @param {string} goal
 * @param {string} todo
 */
export async function complete(goal, todo) {
  const { text, validator, revision, class: kind } = await view("todo", { goal, todo });
  const [label, evidence] = kind === "user_gate" ? ["Approve", "Approved"] : ["Mark done", "Done"];
  const body = [
    h("blockquote.text", text),
    validator && [
      h("pre", validator),
      field("I ran this validator, and it exited 0", "passed", { type: "checkbox", required: true }),
    ],
    field("Note (optional)", "note"),
  ];
  const validation = validator ? { validator, exit_code: 0 } : undefined;
  ask(`${label}: ${todo} of ${goal}`, body, {
    label,
    command: (form) => ({
      op: "todo.complete",
      goal,
      todo,
      evidence: [typed(form, "note") ?? evidence],
      validation,
      expect_revision: revision,
    }),
  });
}

/** @param {string} goal @param {string} todo */
export async function reject(goal, todo) {
  const { text, revision } = await view("todo", { goal, todo });
  const body = [
    h("blockquote.text", text),
    h("p", "The Goal is then held until you resume it."),
    field("Reason", "reason", { required: true }),
  ];
  ask(`Reject: ${todo} of ${goal}`, body, {
    label: "Reject",
    tone: "danger",
    command: (form) => ({ op: "todo.cancel", goal, todo, reason: form.get("reason"), expect_revision: revision }),
  });
}

/** @param {string} goal @param {string} todo */
export async function reopen(goal, todo) {
  const { text, resume_when: awaited, revision } = await view("todo", { goal, todo });
  const body = [h("blockquote.text", text), h("p", `It will no longer wait for ${awaited}.`)];
  ask(`Reopen: ${todo} of ${goal}`, body, {
    label: "Reopen",
    command: () => ({ op: "todo.reopen", goal, todo, expect_revision: revision }),
  });
}

/** @param {string} goal @param {string} proposal @param {import("./frame.js").Scene} scene */
export async function review(goal, proposal, { asOf, mayAct }) {
  const amendment = await view("proposal", { goal, proposal }, asOf);
  /** @type {import("./dialog.js").Choice[]} */
  const choices = [
    { label: "Confirm", command: () => ({ op: "contract.confirm", goal, proposal }) },
    { label: "Decline", tone: "danger", command: () => ({ op: "contract.decline", goal, proposal }) },
  ];
  ask(`Amendment ${proposal} of ${goal}`, sideBySide(amendment), ...(mayAct ? choices : []));
}

/** @param {string} budget */
export async function setLimit(budget) {
  const { unit, limit, spent, all_goals } = await view("budget", { budget });
  const scale = unit === "usd_micros" ? 1e6 : 1;
  const bounds = { type: "number", required: true, min: 0, step: 1 / scale, value: limit / scale };
  const body = [
    h("p", `It has spent ${amount(spent, unit)} of ${amount(limit, unit)}.`),
    field(`New limit, in ${scale > 1 ? "dollars" : unit}`, "limit", bounds),
  ];
  ask(`Change the limit of ${budget}`, body, {
    label: "Set limit",
    command: (form) => ({
      op: "budget.set",
      budget,
      unit,
      all_goals,
      limit: Math.round(Number(form.get("limit")) * scale),
    }),
  });
}
