// What an owner is asked before a Run is continued, started or stopped.

import { batch, view } from "../api.js";
import { h } from "../dom.js";
import { button } from "../parts/dialog.js";
import { menu, typed } from "../parts/fields.js";
import { amount, count, name, sentence } from "../words.js";
import { resume } from "./goals.js";

/** @import { Views } from "../ledger" */
/** @import { Command } from "../api.js" */
/** @import { Question } from "../parts/dialog.js" */

/**
 * Resume or Continue, whichever the view `resume` offers, or no button.
 * @param {Views["resume"]["result"] | undefined} offer
 */
export function goOnButton(offer) {
  if (!offer?.eligible) return null;
  if (offer.how === "continue") return button("Continue", () => continueRun(offer.goal), "primary");
  return button(offer.how === "recheck" ? "Recheck" : "Resume", () => resume(offer.goal), "primary");
}

/**
 * The button for a card's next step, if that is to start or to stop a Run.
 * @param {Views["card"]["result"]} card
 */
export function nextRunButton({ goal, status, next }) {
  // A queued Goal's step is that of the Goal ahead.
  if (status === "queued") return null;
  if (next.command?.op === "run.start") return button("Start Run", () => startRun(goal), "primary");
  return next.command?.op === "run.stop" ? button("Stop Run", () => stopRun(goal), "primary") : null;
}

/** @param {string} goal @returns {Promise<Question>} */
async function continueRun(goal) {
  const offer = await view("resume", { goal });
  if (offer.how !== "continue") throw new Error(offer.message ?? "Resume the Goal first.");
  return newRun(goal, "Continue", /** @type {Command} */ (offer.command));
}

/** The new Run has the last one's caps, so that a click never lifts them. @param {string} goal */
async function startRun(goal) {
  const { next, run } = await view("card", { goal });
  if (next.command?.op !== "run.start" || next.command.workspace !== run?.workspace || !run) throw new Error(next.text);
  const budgets = Object.fromEntries(run.budgets.map(({ unit, limit }) => [unit, limit]));
  return newRun(goal, "Start Run", { ...next.command, op: "run.start", steps: run.steps, budgets });
}

/** @param {string} goal @param {string} label @param {Command} command @returns {Promise<Question>} */
async function newRun(goal, label, command) {
  const [{ run, words }, [preview]] = await Promise.all([
    view("card", { goal, words: true }),
    batch([{ ...command, preview: true }]),
  ]);
  if (!preview.ok || !run) throw new Error(preview.refusal?.message);
  const fresh = [count(run.steps, "step"), ...run.budgets.map(({ limit, unit }) => amount(limit, unit))].join(" and ");
  const note = preview.result.note?.text;
  const body = [
    words?.run.map((line) => h("p.text", sentence(line))),
    h("p", "Run ", name(String(command.run)), " will work in ", name(run.workspace), `, with a fresh ${fresh}.`),
    note && [h("p.faint", "Its agent will be told:"), h("blockquote.text", note)],
  ];
  return {
    title: [`${label}: `, name(goal)],
    body,
    choices: [{ label, command: () => command }],
    basis: [command, note],
  };
}

/** @param {string} goal @returns {Promise<Question>} */
export async function stopRun(goal) {
  const { run, next, words } = await view("card", { goal, words: true });
  if (run?.state !== "running") throw new Error("No Run is going.");
  const advised = next.command?.op === "run.stop" && next.command.reason;
  const body = [
    words?.run.map((line) => h("p.text", sentence(line))),
    h("p", "The Goal stays open, and admits no Turn until another Run starts."),
    advised
      ? h("p.text", next.text)
      : menu("Afterwards", "reason", [
          ["interrupted", "It can be continued"],
          ["cancelled", "It is called off"],
        ]),
  ];
  const command = (/** @type {FormData} */ form) => ({
    op: "run.stop",
    goal,
    run: run.run,
    reason: advised || typed(form, "reason"),
  });
  return {
    title: ["Stop Run ", name(run.run), " of ", name(goal), "?"],
    body,
    choices: [{ label: "Stop Run", tone: "danger", command }],
    basis: [run.run, advised],
  };
}
