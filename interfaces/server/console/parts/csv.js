// Saving a table as CSV that a spreadsheet reads as it is.

import { h } from "../dom.js";
import { figure, isMoney } from "../words.js";

/**
 * A column with a unit holds amounts, and is called by that unit, after its own name if it has one.
 * @typedef {{ name?: string, unit?: string }} Column
 */

/** @param {string} file @param {Column[]} columns @param {() => (string | number)[][]} rows */
export function csvButton(file, columns, rows) {
  function onclick() {
    const header = columns.map(({ name = "", unit = "" }) => quoted(name + (isMoney(unit) ? "usd" : unit)));
    const lines = rows().map((row) => row.map((value, index) => cell(value, columns[index].unit)));
    // Without the byte order mark, Excel does not take it for UTF-8.
    const text = `\ufeff${[header, ...lines].map((line) => `${line.join(",")}\r\n`).join("")}`;
    const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
    /** @type {HTMLElement} */ (h("a", { href, download: `${file}.csv` })).click();
    URL.revokeObjectURL(href);
  }
  return h("button.quiet", { onclick }, "Save as CSV");
}

/** @param {string | number} value */
function cell(value, unit = "") {
  return typeof value === "number" ? figure(value, unit).replace(/[$,]/g, "") : quoted(value);
}

/** A spreadsheet would run text that starts like a formula. @param {string} text */
function quoted(text) {
  return `"${text.replace(/^(?=\s*[=+\-@]|[\t\r])/, "'").replaceAll('"', '""')}"`;
}
