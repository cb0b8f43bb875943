// What an owner is asked about a budget.

import { view } from "../api.js";
import { h } from "../dom.js";
import { amountField, typedAmount } from "../parts/fields.js";
import { amount, name, unitName } from "../words.js";

/** @import { Question } from "../parts/dialog.js" */

/**
 * It sends the limit alone, so that no other term can go back to what it was.
 * @param {string} budget
 * @returns {Promise<Question>}
 */
export async function setLimit(budget) {
  const { unit, limit, spent } = await view("budget", { budget });
  const command = (/** @type {FormData} */ form) => ({
    op: "budget.set",
    budget,
    unit,
    limit: typedAmount(form, "limit", unit),
  });
  return {
    title: ["Change the limit of ", name(budget)],
    body: [
      h("p", `It has spent ${amount(spent, unit)} of ${amount(limit, unit)}.`),
      amountField(`New limit, in ${unitName(unit)}`, "limit", unit),
    ],
    choices: [{ label: "Set limit", command }],
    basis: limit,
  };
}
