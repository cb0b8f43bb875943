// Choosing a range of days, in the browser's zone.

import { h } from "../dom.js";
import { choose, chosen } from "../place.js";
import { MILLISECONDS } from "../words.js";
import { chip } from "./frame.js";

/** @typedef {ReturnType<typeof between> & { name: string }} Range */

/** A longer range is shown by month, and a range of more months than this by its last ones. */
const MOST_STEPS = 93;

/**
 * The first and the last day of each, given today's year, month and day.
 * @type {Record<string, (year: number, month: number, day: number) => [Date, Date]>}
 */
const RANGES = {
  Today: (year, month, day) => [new Date(year, month, day), new Date(year, month, day)],
  "7 days": (year, month, day) => [new Date(year, month, day - 6), new Date(year, month, day)],
  "This month": (year, month) => [new Date(year, month, 1), new Date(year, month + 1, 0)],
  "Last month": (year, month) => [new Date(year, month - 1, 1), new Date(year, month, 0)],
  "12 months": (year, month) => [new Date(year, month - 11, 1), new Date(year, month + 1, 0)],
};

/** @param {Date} date */
const written = (date) =>
  new Date(Date.UTC(date.getFullYear(), date.getMonth(), date.getDate())).toISOString().slice(0, 10);

/** @param {Date} first @param {Date} last */
function between(first, last) {
  const [year, month, day] = [last.getFullYear(), last.getMonth(), last.getDate()];
  const step = last.getTime() - first.getTime() < (MOST_STEPS - 1) * MILLISECONDS.d ? "day" : "month";
  const stepBack = (/** @type {number} */ back) =>
    step === "day" ? written(new Date(year, month, day - back)) : written(new Date(year, month - back, 1)).slice(0, 7);
  const steps = Array.from({ length: MOST_STEPS }, (_, back) => stepBack(back)).reverse();
  // The ledger knows no time before 1970.
  const [since, until] = [first, new Date(year, month, day + 1)].map((it) => new Date(Math.max(0, +it)).toISOString());
  return {
    first: written(first),
    last: written(last),
    bounds: { since, until },
    step,
    steps: steps.filter((it) => it >= written(first).slice(0, it.length)),
  };
}

/** @param {string} name @param {string} now @returns {Range} */
export function namedRange(name, now) {
  const today = new Date(now);
  return { name, ...between(...RANGES[name](today.getFullYear(), today.getMonth(), today.getDate())) };
}

/** @param {string} now @param {string} linked The range that the address names, if any. @returns {Range} */
export function chosenRange(now, linked) {
  const name = chosen("range", Object.hasOwn(RANGES, linked) ? linked : "This month");
  if (name in RANGES) return namedRange(name, now);
  const [first, last] = name
    .split(" ")
    .sort()
    .map((day) => new Date(`${day}T00:00`));
  return { name, ...between(first, last) };
}

/** @param {Range} range */
export function rangePicker({ name, first, last }) {
  const date = (/** @type {string} */ label, /** @type {string} */ value, /** @type {string} */ other) => {
    const onchange = (/** @type {{ target: HTMLInputElement }} */ { target }) =>
      target.checkValidity() && choose("range", `${target.value} ${other}`);
    return h("input", {
      type: "date",
      "aria-label": label,
      value,
      min: "1970-01-01",
      max: "9998-12-31",
      required: true,
      onchange,
    });
  };
  const chips = Object.keys(RANGES).map((it) => chip("range", it, it === name, it));
  return h("div.chips", chips, h("span.dates", date("First day", first, last), "to", date("Last day", last, first)));
}
