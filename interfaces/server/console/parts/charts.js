// Charts: a budget's spending against its limit, and spending by day or month.

import { h } from "../dom.js";
import { amount, figure, moment, step } from "../words.js";

/** @import { Budget, Point } from "./growth.js" */

/** @param {Budget} budget @param {number} limit @param {Point[]} points @param {number} now */
export function growthChart({ budget, unit, spent }, limit, points, now) {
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

/** The lighter top of a bar is its estimate. @param {{ label: string, total: number, estimated: number }[]} bars @param {string} unit */
export function barChart(bars, unit) {
  const highest = bars.reduce((one, other) => (other.total > one.total ? other : one));
  const rise = (/** @type {number} */ value) => (100 * value) / Math.max(highest.total, 1);
  const columns = bars.map(({ label, total, estimated }, index) => {
    const part = (/** @type {number} */ value) => ({
      x: index + 0.12,
      width: 0.76,
      y: 100 - rise(value),
      height: rise(value),
    });
    const tip = `${step(label)}: ${amount(total, unit)}${estimated > 0 ? `, of which ${figure(estimated, unit)} estimated` : ""}`;
    const whole = h("rect.column", { x: index, width: 1, height: 100 });
    return h("g", h("title", tip), whole, h("rect.unsure", part(total)), h("rect", part(total - estimated)));
  });
  const [first, last] = [bars[0], bars[bars.length - 1]].map(({ label }) => step(label));
  const peak = `Most: ${amount(highest.total, unit)}, ${step(highest.label)}`;
  const frame = { viewBox: `0 0 ${bars.length} 100`, preserveAspectRatio: "none", role: "img" };
  return h(
    "figure.chart.bars",
    h("svg", { ...frame, "aria-label": `Spending from ${first} to ${last}. ${peak}` }, columns),
    h("figcaption.small.faint", h("span", first), h("span", peak), h("span", last)),
  );
}
