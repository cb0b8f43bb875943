// What only the owner can move, with the button that moves it.

import { view } from "../api.js";
import { h } from "../dom.js";
import { chosen } from "../place.js";
import { budgetButtons } from "../questions/budgets.js";
import { correctClock } from "../questions/clock.js";
import { review } from "../questions/goals.js";
import { goOnButton, nextRunButton } from "../questions/runs.js";
import { cancel, complete, reopen } from "../questions/todos.js";
import { count, number } from "../words.js";
import { button } from "./dialog.js";
import { chip, goalLink, more, nothing, panel, pill, shown } from "./frame.js";

/** @import { Views } from "../ledger" */
/** @import { Scene } from "./frame.js" */
/** @typedef {Views["agenda"]["result"]["needs_owner"][number]} Need */

/** The order of the list: what stops work comes before what does not. */
const KINDS = {
  clock: "Clock",
  budget: "Budgets",
  hold: "Holds",
  gate: "Gates",
  run: "Runs",
  broken_wait: "Broken waits",
  proposal: "Amendments",
  notice: "Actions",
};
/** @type {Partial<Record<Need["kind"], string>>} */
const TONES = {
  clock: "bad",
  budget: "bad",
  hold: "bad",
  run: "bad",
  gate: "warning",
  broken_wait: "warning",
  proposal: "accent",
};
const AT_FIRST = 6;

/** @param {Need[]} needs @param {Scene} scene */
export async function needsPanel(needs, scene) {
  // One budget that stops many Goals is one thing to do.
  const groups = [...Map.groupBy(needs, (need) => (need.kind === "budget" ? need.id : need)).values()];
  const kinds = Object.entries(KINDS)
    .map(([kind, label]) => ({ kind, label, own: groups.filter(([need]) => need.kind === kind) }))
    .filter(({ own }) => own.length > 0);
  const hasFilters = groups.length > AT_FIRST && kinds.length > 1;
  const only = kinds.find(({ kind }) => hasFilters && kind === chosen("need", /** @type {string} */ ("all")));
  const matching = only?.own ?? kinds.flatMap(({ own }) => own);
  const listed = matching.slice(0, shown("needs", AT_FIRST));
  const chips = [
    chip("need", "all", !only, "All"),
    kinds.map((it) => chip("need", it.kind, it === only, it.label, it.own.length)),
  ];
  const stopped = listed
    .map(([need]) => need)
    .filter(({ kind }) => scene.mayAct && (kind === "hold" || kind === "run"));
  const offers = await Promise.all(stopped.map(wayOn));
  const rows = listed.map(([need, ...alike]) => {
    const where = [
      need.goal && goalLink(need.goal),
      alike.length > 0 && h("span.faint", `and ${count(alike.length, "other Goal")}`),
    ];
    return needRow(need, where, scene, offers[stopped.indexOf(need)]);
  });
  return panel(
    "Needs you",
    groups.length > 0 && pill(number(groups.length), "bad"),
    hasFilters && h("div.chips", chips),
    groups.length ? h("ul.rows", rows) : nothing("Nothing needs you."),
    more("needs", listed.length, matching.length),
  );
}

/** The button that gets a held Goal or a stopped Run going. @param {Need} need */
async function wayOn({ goal, kind }) {
  if (!goal) return null;
  const offered = goOnButton(await view("resume", { goal }));
  return offered ?? (kind === "run" ? nextRunButton(await view("card", { goal })) : null);
}

/**
 * @param {Need} need
 * @param {import("../dom.js").Child} where
 * @param {Scene} scene
 * @param {Element | null} [offer]
 */
export function needRow(need, where, scene, offer) {
  const title = h(`span.pill.${TONES[need.kind] ?? ""}`, need.title);
  return h(
    "li.need",
    { "data-key": `${need.goal} ${need.kind} ${need.id}` },
    h("div.what", h("div.line", title, where), h("p.text.scrolling", need.text)),
    h("div.buttons", buttons(need, scene, offer)),
  );
}

/** @param {Need} need @param {Scene} scene @param {Element | null} [offer] */
function buttons({ goal, kind, id }, scene, offer) {
  if (!goal) return scene.mayAct && button("Correct the time", correctClock, "primary");
  if (kind === "proposal") return button("Review", () => review(goal, id, scene), "primary");
  if (!scene.mayAct) return null;
  if (kind === "gate")
    return [button("Approve", () => complete(goal, id), "primary"), button("Reject", () => cancel(goal, id))];
  if (kind === "notice") return button("Mark done", () => complete(goal, id));
  if (kind === "broken_wait")
    return [button("Reopen", () => reopen(goal, id)), button("Cancel Todo", () => cancel(goal, id))];
  if (kind === "budget") return scene.mayManage && budgetButtons(goal, id);
  return offer;
}
