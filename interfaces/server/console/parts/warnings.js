// What stops nothing yet, and is worth the owner's look.

import { h } from "../dom.js";
import { bindBudget } from "../questions/budgets.js";
import { amount, figure } from "../words.js";
import { neededBudgets } from "./budgets.js";
import { button } from "./dialog.js";
import { budgetLink, goalLink, more, panel, pill, shown } from "./frame.js";

/** @import { Child } from "../dom.js" */

/** How many of a list are named in its one row. */
const NAMED = 5;
/** The agenda's lists end here. */
const FULL = 100;

/** @param {import("../ledger").Views["agenda"]["result"]} agenda @param {import("./frame.js").Scene} scene */
export function warningsPanel({ warnings: all, uncapped, unused_budgets: unused, needs_owner: needs }, { mayManage }) {
  const needed = neededBudgets(needs);
  const warnings = all.filter(({ budget, of }) => of || !needed.has(budget));
  const listed = warnings.slice(0, shown("warnings", 3));
  const rows = [
    uncapped.length > 0 &&
      row(
        "no budget caps",
        some(uncapped, goalLink),
        mayManage && uncapped.length === 1 && button("Add budget", () => bindBudget(uncapped[0])),
      ),
    unused.length > 0 &&
      row(
        "binds nothing",
        some(unused, (budget) => budgetLink({ budget })),
      ),
    ...listed.map((it) => {
      const cap = it.limit + it.granted;
      const spent = h("span.faint", `has spent ${figure(it.spent, it.unit)} of ${amount(cap, it.unit)}`);
      return row(it.spent < cap ? "nearly spent" : "spent", [budgetLink(it), spent]);
    }),
  ].filter(Boolean);
  return (
    rows.length > 0 && panel("Warnings", null, h("ul.rows", rows), more("warnings", listed.length, warnings.length))
  );
}

/** @param {string} title @param {Child} what @param {Child} [action] */
function row(title, what, action) {
  return h("li.need", h("div.what.line", pill(title, "warning"), what), h("div.buttons", action));
}

/** @param {string[]} ids @param {(id: string) => Child} link */
function some(ids, link) {
  const rest = ids.length - NAMED;
  return [
    ids.slice(0, NAMED).map(link),
    rest > 0 && h("span.faint", `and ${ids.length < FULL ? "" : "at least "}${rest} more`),
  ];
}
