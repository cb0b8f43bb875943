// What an owner is asked before a Goal is opened, paused, resumed, amended or stopped.

import { view } from "../api.js";
import { h } from "../dom.js";
import { sideBySide } from "../parts/amendment.js";
import { reasons, warnings } from "../parts/evidence.js";
import { field, typed } from "../parts/fields.js";
import { name } from "../words.js";

/** @import { Command } from "../api.js" */
/** @import { Choice, Question } from "../parts/dialog.js" */

/** How many budgets a new Goal is offered. */
const OFFERED = 12;

/** @returns {Promise<Question>} */
export async function openGoal() {
  const { budgets } = await view("budgets", {});
  const offered = budgets.filter(({ all_goals }) => !all_goals).slice(0, OFFERED);
  const body = [
    field("Name", "goal", { required: true, autofocus: true }),
    field("Objective", "objective", { required: true, rows: 2 }),
    field("Criteria, one a line (optional)", "criteria", { rows: 3 }),
    offered.map(({ budget }) => field(`Charge it to ${budget}`, "budgets", { type: "checkbox", value: budget })),
  ];
  const command = (/** @type {FormData} */ form) => ({
    op: "goal.open",
    goal: typed(form, "goal"),
    objective: typed(form, "objective"),
    criteria: typed(form, "criteria")?.split(/\s*\n\s*/),
    budgets: form.has("budgets") ? form.getAll("budgets") : undefined,
  });
  return { title: "Open a Goal", body, choices: [{ label: "Open", command }] };
}

/** @param {string} goal */
export const pausing = (goal, reason = "Paused from the console") => ({ op: "hold.place", goal, kind: "user", reason });

/** @param {string} goal @returns {Question} */
export function pause(goal) {
  return {
    title: ["Pause ", name(goal), "?"],
    body: [
      h("p", "No Turn is admitted until you resume it. Turns under way can still be settled."),
      field("Reason (optional)", "reason", { autofocus: true }),
    ],
    choices: [{ label: "Pause", command: (form) => pausing(goal, typed(form, "reason")) }],
  };
}

/** @param {string} goal @returns {Question} */
export function stop(goal) {
  const body = [
    h("p", "This ends the whole Goal, and cannot be undone. Turns under way can still be settled."),
    field("Reason (optional)", "reason"),
    field("Count the work as finished, with no audit", "finished", { type: "checkbox" }),
  ];
  const command = (/** @type {FormData} */ form) => ({
    op: "goal.stop",
    goal,
    reason: typed(form, "reason"),
    finished: form.has("finished"),
  });
  return { title: ["Stop ", name(goal), " for good?"], body, choices: [{ label: "Stop", tone: "danger", command }] };
}

/** @param {string} goal @returns {Promise<Question>} */
export async function resume(goal) {
  const [offer, card] = await Promise.all([view("resume", { goal }), view("card", { goal, words: true })]);
  if (!offer.eligible || offer.how === "continue") throw new Error(offer.message ?? "It has been resumed already.");
  const isRecheck = offer.how === "recheck";
  const label = isRecheck ? "Recheck" : "Resume";
  const effects = isRecheck ? [] : (card.words?.on_resume ?? []);
  const body = [
    reasons(card.words?.why ?? []),
    isRecheck && h("p", "One Turn may then check whether the blockers still stand."),
    card.next.then && h("p.text", h("b", "First: "), card.next.text),
    warnings(effects),
    card.holds.length > 0 && field("Your answer, for the agent's briefing (optional)", "answer", { rows: 2 }),
  ];
  const command = (/** @type {FormData} */ form) => ({
    .../** @type {Command} */ (offer.command),
    answer: typed(form, "answer"),
  });
  const basis = [offer.command, card.holds, card.hold_reasons, card.wait?.reason, effects];
  return { title: [`${label} `, name(goal), "?"], body, choices: [{ label, command }], basis };
}

/** @param {string} goal @param {string} proposal @param {import("../parts/frame.js").Scene} scene @returns {Promise<Question>} */
export async function review(goal, proposal, { asOf, mayAct }) {
  const [amendment, { words }] = await Promise.all([
    view("proposal", { goal, proposal }, asOf),
    view("card", { goal, words: true }, asOf),
  ]);
  const effects = words?.on_amendment ?? [];
  /** @type {Choice[]} */
  const choices = [
    { label: "Confirm", command: () => ({ op: "contract.confirm", goal, proposal }) },
    { label: "Decline", tone: "danger", command: () => ({ op: "contract.decline", goal, proposal }) },
  ];
  return {
    title: ["Amendment ", name(proposal), " of ", name(goal)],
    body: [sideBySide(amendment), warnings(effects)],
    choices: mayAct ? choices : [],
    basis: effects,
  };
}
