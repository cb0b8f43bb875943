// Laying out the ledger's sentences, and the numbers and times in meters and charts. Times are in the browser's zone.

import { h } from "./dom.js";

/** @typedef {NonNullable<import("./ledger").Views["card"]["result"]["words"]>["activity"][number]} Sentence */

const LOCALE = "en";
const relative = new Intl.RelativeTimeFormat(LOCALE);
const whole = new Intl.NumberFormat(LOCALE);
const compact = new Intl.NumberFormat(LOCALE, { notation: "compact", maximumSignificantDigits: 3 });
const dates = new Intl.DateTimeFormat(LOCALE, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
});

const days = new Intl.DateTimeFormat(LOCALE, { month: "short", day: "numeric", year: "numeric" });
const months = new Intl.DateTimeFormat(LOCALE, { month: "short", year: "numeric" });

export const ZONE = dates.resolvedOptions().timeZone;

/** @type {Record<string, number>} */
export const MILLISECONDS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

/**
 * A sentence from a view. What users wrote is isolated, so that it cannot reorder the words around it.
 * @param {Sentence} sentence
 */
export function sentence({ parts }) {
  return parts.map(({ kind, text }) => (kind === "words" ? text : kind === "time" ? moment(text) : name(text)));
}

/** An id or a value, among other words. @param {string} text */
export const name = (text) => h("bdi", text);

/** @param {string} unit */
export const isMoney = (unit) => unit === "usd_micros";

/** @param {string} unit */
export const unitName = (unit) => (isMoney(unit) ? "dollars" : unit);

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
  if (isMoney(unit)) return dollars(BigInt(value));
  return (isShort ? compact : whole).format(value);
}

/**
 * Exactly, as the ledger's sentences have it.
 * @param {bigint} micros
 */
function dollars(micros) {
  const fraction = String(micros % 1_000_000n).padStart(6, "0");
  return `$${whole.format(micros / 1_000_000n)}.${fraction.replace(/0{1,4}$/, "")}`;
}

/** @param {number} value @param {string} unit */
export function amount(value, unit, isShort = false) {
  if (unit === "turns") return count(value, "turn");
  return figure(value, unit, isShort) + (isMoney(unit) ? "" : ` ${unit}`);
}

/** @param {Record<string, number | undefined>} totals */
export function amounts(totals, isShort = false) {
  return Object.entries(totals)
    .map(([unit, value]) => amount(value ?? 0, unit, isShort))
    .join(" · ");
}

/** @param {string | number} time */
export const moment = (time) => dates.format(new Date(time));

/** A day or a month of a breakdown. @param {string} value */
export const step = (value) =>
  value.length > "2027-01".length
    ? days.format(new Date(`${value}T00:00`))
    : months.format(new Date(`${value}-01T00:00`));

/** A period, by its days if it is made of whole ones here. @param {string} start @param {string} end */
export function period(start, end) {
  const [first, next] = [new Date(start), new Date(end)];
  return first.getHours() + first.getMinutes() === 0
    ? days.formatRange(first, +next - 1)
    : dates.formatRange(first, next);
}

/** @param {{ budget: string, of?: string[] | null }} account */
export const accountName = ({ budget, of }) => [budget, ...(of ?? [])].join(" · ");

/** A word of `each` or of a breakdown. @param {string} word */
export const dimensionName = (word) =>
  ["goal", "turn"].includes(word) ? capitalised(word) : word.replace(/^label:/, "");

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
