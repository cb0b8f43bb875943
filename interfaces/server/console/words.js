// Numbers, times and the ledger's words, as people read them. Times are in the browser's zone.

const LOCALE = "en";
const relative = new Intl.RelativeTimeFormat(LOCALE);
const whole = new Intl.NumberFormat(LOCALE);
const compact = new Intl.NumberFormat(LOCALE, { notation: "compact", maximumSignificantDigits: 3 });
const dollars = new Intl.NumberFormat(LOCALE, { style: "currency", currency: "USD" });
const smallDollars = new Intl.NumberFormat(LOCALE, { style: "currency", currency: "USD", maximumSignificantDigits: 2 });
const dates = new Intl.DateTimeFormat(LOCALE, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
});

/** @type {Record<string, number>} */
export const MILLISECONDS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

/** @param {number} value */
export const number = (value) => whole.format(value);

/** @param {number} value @param {string} noun */
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

/**
 * `manual_action` as `manual action`.
 * @param {string} word
 */
export const spoken = (word) => word.replace(/[._]/g, " ");

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * An amount with no unit, unless it is money.
 * @param {number} value
 * @param {string} unit
 */
export function figure(value, unit, isShort = false) {
  if (unit === "usd_micros") return (value > 0 && value < 10_000 ? smallDollars : dollars).format(value / 1e6);
  return (isShort ? compact : whole).format(value);
}

/** @param {number} value @param {string} unit */
export function amount(value, unit, isShort = false) {
  if (unit === "turns") return count(value, "turn");
  return figure(value, unit, isShort) + (unit === "usd_micros" ? "" : ` ${unit}`);
}

/** @param {Record<string, number | undefined>} totals */
export function amounts(totals, isShort = false) {
  return Object.entries(totals)
    .map(([unit, value]) => amount(value ?? 0, unit, isShort))
    .join(" · ");
}

/** @param {string | number} time */
export const moment = (time) => dates.format(new Date(time));

/**
 * `5 minutes ago`, by the ledger's clock and not the browser's.
 * @param {string} time
 * @param {string} now
 */
export function distance(time, now) {
  const apart = Date.parse(time) - Date.parse(now);
  if (Math.abs(apart) < MILLISECONDS.m) return apart > 0 ? "in under a minute" : "just now";
  if (Math.abs(apart) < 1.5 * MILLISECONDS.h) return relative.format(Math.round(apart / MILLISECONDS.m), "minute");
  if (Math.abs(apart) < 2 * MILLISECONDS.d) return relative.format(Math.round(apart / MILLISECONDS.h), "hour");
  return relative.format(Math.round(apart / MILLISECONDS.d), "day");
}
