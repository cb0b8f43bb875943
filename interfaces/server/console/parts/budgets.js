// Budgets: how much is left of each, and a chart of its spending against its limit.

import { h } from "../dom.js";
import { amount, distance, figure, moment } from "../words.js";
import { button, setLimit } from "./actions.js";
import { more, nothing, panel, shown } from "./frame.js";
import { spending } from "./spending.js";

/** @import { Budget, Point } from "./spending.js" */
/** @import { Scene } from "./frame.js" */

/**
 * A Run's own budgets are not the ledger's: they have no settlements to chart, and only a Continue renews them.
 * @param {Budget[]} budgets @param {string} now @param {Scene} scene @param {Budget[]} ofRun
 */
export async function budgetsPanel(budgets, now, scene, ofRun = []) {
  const rows = [];
  for (const budget of budgets.slice(0, shown("budgets", 4))) {
    const isOfRun = ofRun.some((own) => own.budget === budget.budget);
    rows.push(row(budget, isOfRun ? [] : await spending(budget, now, scene.asOf), now, scene.mayAct && !isOfRun));
  }
  const body = rows.length ? h("ul.rows", rows) : nothing("No budget limits spending.");
  return panel("Budgets", null, body, more("budgets", rows.length, budgets.length));
}

/** @param {Budget} budget */
export function fullness({ limit, spent, reserved }) {
  return limit > 0 ? (spent + reserved) / limit : 1;
}

/**
 * @param {Budget} balance
 * @param {Point[]} points
 * @param {string} now
 * @param {boolean} mayChange
 */
function row(balance, points, now, mayChange) {
  const { budget, unit, limit, spent, reserved, available, overrun, window, resets_at: end } = balance;
  const tone = available === 0 ? "bad" : fullness(balance) >= 0.8 ? "warning" : "accent";
  const notes = [
    overrun > 0 ? `${figure(overrun, unit)} over` : `${figure(available, unit)} left`,
    reserved > 0 && `${figure(reserved, unit)} reserved`,
    window ? `rolling ${window}` : end && `resets ${distance(end, now)}`,
  ];
  return h(
    `li.budget.${tone}`,
    { "data-key": budget },
    h("div.line", h("h3.id", budget), mayChange && button("Change", () => setLimit(budget), "quiet")),
    h("p", h("b.figure", figure(spent, unit)), h("span.faint", ` of ${amount(limit, unit)}`)),
    meter(balance),
    h("p.small.faint", notes.filter(Boolean).join(" · ")),
    points.length > 0 && chart(balance, points, Date.parse(now)),
  );
}

/** @param {Budget} budget */
function meter({ limit, spent, reserved }) {
  const share = (/** @type {number} */ part) => `${(100 * part) / Math.max(limit, spent + reserved, 1)}%`;
  return h(
    "svg.meter",
    { "aria-hidden": "true" },
    h("rect.reserved", { width: share(spent + reserved), height: "100%" }),
    h("rect.spent", { width: share(spent), height: "100%" }),
  );
}

/** @param {Budget} budget @param {Point[]} points @param {number} now */
function chart({ budget, unit, limit, spent }, points, now) {
  const [start, top] = [points[0].time, Math.max(limit, spent, 1)];
  const x = (/** @type {number} */ time) => (now > start ? ((100 * (time - start)) / (now - start)).toFixed(2) : 0);
  const y = (/** @type {number} */ total) => (100 - (100 * Math.min(total, top)) / top).toFixed(2);
  // A debit is a step up. Between samples there were many, so those are joined by a slope.
  const to = (/** @type {Point} */ { time, total }) =>
    points[0].isSample ? `L${x(time)} ${y(total)}` : `H${x(time)}V${y(total)}`;
  const steps = `M0 100${points.map(to).join("")}${to({ time: now, total: spent })}H100`;
  const label = `${budget} has spent ${amount(spent, unit)} since ${moment(start)}, against a limit of ${amount(limit, unit)}`;
  return h(
    "figure.chart",
    h(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": label },
      h("path.area", { d: `${steps}V100Z` }),
      h("path.trace", { d: steps }),
      h("line.limit", { x1: 0, x2: 100, y1: y(limit), y2: y(limit) }),
    ),
    h("figcaption.small.faint", h("span", moment(start)), h("span.key", "limit"), h("span", moment(now))),
  );
}
