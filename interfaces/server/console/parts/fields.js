// The fields of a form, and reading what was typed into them.

import { h } from "../dom.js";
import { amount, isMoney } from "../words.js";

/** @import { Attributes } from "../dom.js" */

/** A comma may only set thousands apart, since in `12,50` it could mean either. */
const NUMBER = /^(\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d+))?$/;

/** @param {string} label @param {string} name @param {Attributes} attributes */
export function field(label, name, attributes = {}) {
  const input = h(attributes.rows ? "textarea" : "input", { name, autocomplete: "off", dir: "auto", ...attributes });
  return attributes.type === "checkbox" ? h("label.check", input, label) : h("label.field", label, input);
}

/** @param {string} label @param {string} name @param {[value: string, label: string][]} options */
export function menu(label, name, options) {
  const choices = options.map(([value, text]) => h("option", { value }, text));
  return h("label.field", label, h("select", { name }, choices));
}

/**
 * What was typed into a field, unless that is blank.
 * @param {FormData} form
 * @param {string} name
 */
export function typed(form, name) {
  return String(form.get(name) ?? "").trim() || undefined;
}

/**
 * A field for an amount, which says how it was understood. It is text, because browsers drop from a number field
 * whatever they do not expect, and it starts empty, so that nothing typed can join an old value.
 * @param {string} label
 * @param {string} name
 * @param {string} [unit] Without it, the unit is that of the form's own field.
 */
export function amountField(label, name, unit) {
  const oninput = (/** @type {{ target: HTMLInputElement & { form: HTMLFormElement } }} */ { target: { form } }) => {
    const answers = new FormData(form);
    const counted = unit ?? String(answers.get("unit"));
    const value = parseAmount(typed(answers, name) ?? "", counted);
    form.querySelector("output")?.replaceChildren(value === null ? "" : `That is ${amount(value, counted)}.`);
  };
  const attributes = { inputmode: "decimal", required: true, autofocus: unit !== undefined, oninput };
  return h("div", field(label, name, attributes), h("output.small.faint"));
}

/** @param {FormData} form @param {string} name @param {string} unit */
export function typedAmount(form, name, unit) {
  const value = parseAmount(typed(form, name) ?? "", unit);
  if (value !== null) return value;
  const most = amount(Number.MAX_SAFE_INTEGER, unit);
  const how = isMoney(unit) ? "dollars as 12.50 or 1,250" : "a whole number, as 8000 or 8,000";
  throw new Error(`Write ${how}, up to ${most}.`);
}

/** @param {string} text @param {string} unit */
function parseAmount(text, unit) {
  const places = isMoney(unit) ? 6 : 0;
  const [, whole = "", fraction = ""] = NUMBER.exec(isMoney(unit) ? text.replace(/^\$/, "") : text) ?? [];
  if (whole + fraction === "" || fraction.length > places) return null;
  const value = Number(whole.replaceAll(",", "") + fraction.padEnd(places, "0"));
  return Number.isSafeInteger(value) ? value : null;
}
