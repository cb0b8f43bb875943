// Budgets: how much is left of each, and a chart of its spending against its limit.

import { h } from "../dom.js";
import { setLimit } from "../questions/budgets.js";
import { amount, distance, figure, moment } from "../words.js";
import { button } from "./dialog.js";
import { more, nothing, panel, shown } from "./frame.js";
import { growth } from "./growth.js";

/** @import { Budget, Point } from "./growth.js" */
/** @import { Scene } from "./frame.js" */

const MOST_AT_FIRST = 50;

/** @param {import("./needs.js").Need[]} needs */
export function blockingBudgets(needs) {
  return new Set(needs.filter(({ kind }) => kind === "budget").map(({ id }) => id));
}

/**
 * Those that stop work come first, and then the fullest. A Run's own budgets are not the ledger's: they
 * have no settlements to chart, and only a Continue renews them.
 * @param {Budget[]} budgets
 * @param {string} now
 * @param {Scene} scene
 * @param {{ blocking: Set<string>, ofRun?: Budget[] }} about
 */
export async function budgetsPanel(budgets, now, scene, { blocking, ofRun = [] }) {
  const stops = (/** @type {Budget} */ it) => blocking.has(it.budget) || it.available === 0;
  const sorted = budgets.toSorted((one, other) => +stops(other) - +stops(one) || fullness(other) - fullness(one));
  const wanted = shown("budgets", 4);
  /** @type {Element[]} */
  const rows = [];
  for (const budget of sorted.slice(0, Math.max(wanted, Math.min(budgets.filter(stops).length, MOST_AT_FIRST)))) {
    const isOfRun = ofRun.some((own) => own.budget === budget.budget);
    const points = isOfRun || rows.length >= wanted ? [] : await growth(budget, now, scene);
    rows.push(row(budget, stops(budget), points, now, scene.mayAct && !isOfRun));
  }
  const body = rows.length ? h("ul.rows", rows) : nothing("No budget limits spending.");
  return panel("Budgets", null, body, more("budgets", rows.length, budgets.length));
}

/** @param {Budget} budget */
function fullness({ limit, spent, reserved }) {
  return limit > 0 ? (spent + reserved) / limit : 1;
}

/**
 * @param {Budget} balance
 * @param {boolean} stopsWork
 * @param {Point[]} points
 * @param {string} now
 * @param {boolean} mayChange
 */
function row(balance, stopsWork, points, now, mayChange) {
  const { budget, unit, limit, spent, reserved, available, overrun, window, resets_at: end } = balance;
  const tone = stopsWork ? "bad" : fullness(balance) >= 0.8 ? "warning" : "accent";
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
