// What an owner is asked about a budget.

import { batch, view } from "../api.js";
import { h } from "../dom.js";
import { button } from "../parts/dialog.js";
import { amountField, field, menu, typed, typedAmount } from "../parts/fields.js";
import { ZONE, accountName, amount, moment, name, unitName } from "../words.js";

/** @import { Question } from "../parts/dialog.js" */

/** @returns {Question} */
export function addBudget() {
  const body = [
    field("Name", "budget", { required: true, autofocus: true }),
    menu(
      "Counts",
      "unit",
      ["usd_micros", "tokens", "turns"].map((unit) => [unit, unitName(unit)]),
    ),
    amountField("Limit", "limit"),
    menu(`Starts afresh, in ${ZONE}`, "resets", [
      ["day", "each day"],
      ["week", "each Monday"],
      ["month", "each month"],
      ["", "never"],
    ]),
    menu("The limit is for", "each", [
      ["", "all Turns together"],
      ["goal", "each Goal"],
      ["agent", "each agent"],
    ]),
    field("It binds every Goal, and not only those that list it", "all_goals", { type: "checkbox", checked: true }),
    h(
      "p.small.faint",
      "A Turn that it binds is admitted only if it reserves dollars or tokens, where it counts those.",
    ),
  ];
  async function command(/** @type {FormData} */ form) {
    const [budget, unit, resets, each] = ["budget", "unit", "resets", "each"].map((it) => typed(form, it));
    const limit = typedAmount(form, "limit", String(unit));
    // The same command would change a budget that has this name.
    const [{ ok: exists }] = await batch([{ view: "budget", budget }]);
    if (exists) throw new Error("There is a budget of that name already.");
    const terms = { resets, zone: resets && ZONE, each: each && [each], all_goals: form.has("all_goals") };
    return { op: "budget.set", budget, unit, limit, ...terms };
  }
  return { title: "Add a budget", body, choices: [{ label: "Add", command }] };
}

/** @param {string} goal @returns {Promise<Question>} */
export async function bindBudget(goal) {
  const [{ budgets }, card] = await Promise.all([view("budgets", {}), view("card", { goal })]);
  const others = budgets.filter(({ budget }) => !card.budgets.some((own) => own.budget === budget));
  if (others.length === 0) return addBudget();
  const command = (/** @type {FormData} */ form) => ({ op: "goal.budgets", goal, add: [form.get("add")] });
  return {
    title: ["Charge ", name(goal), " to a budget"],
    body: menu(
      "Budget",
      "add",
      others.map(({ budget, limit, unit }) => [budget, `${budget} (${amount(limit, unit)})`]),
    ),
    choices: [{ label: "Add", command }],
  };
}

/**
 * It sends the limit alone, so that no other term can go back to what it was.
 * @param {string} budget
 * @param {string[] | null} [of]
 * @returns {Promise<Question>}
 */
export async function setLimit(budget, of) {
  const balance = await view("budget", { budget, of });
  const { unit, limit, spent, granted, each } = balance;
  const now =
    each && !of
      ? `Each account has ${amount(limit, unit)}. One with a limit of its own keeps that.`
      : `It has spent ${amount(spent, unit)} of ${amount(limit, unit)}${granted ? `, with ${amount(granted, unit)} of credit on top` : ""}.`;
  const command = (/** @type {FormData} */ form) => ({
    op: "budget.set",
    budget,
    of: of ?? undefined,
    unit,
    limit: typedAmount(form, "limit", unit),
  });
  return {
    title: ["Change the limit of ", name(accountName(balance))],
    body: [h("p", now), amountField(`New limit, in ${unitName(unit)}`, "limit", unit)],
    choices: [{ label: "Set limit", command }],
    basis: limit,
  };
}

/** @param {string} budget @param {string[] | null} [of] @returns {Promise<Question>} */
export async function grant(budget, of) {
  const balance = await view("budget", { budget, of });
  const { unit, window, resets_at: end } = balance;
  const lasts = window ? `for ${window}` : end ? `until ${moment(end)}` : "until it is spent";
  const command = (/** @type {FormData} */ form) => ({
    op: "budget.grant",
    budget,
    of: of ?? undefined,
    amount: typedAmount(form, "amount", unit),
    reason: typed(form, "reason") ?? "Added from the console",
  });
  return {
    title: ["Add credit to ", name(accountName(balance))],
    body: [
      h("p", `The limit stays. Credit counts on top of it ${lasts}, and cannot be taken back.`),
      amountField(`Credit, in ${unitName(unit)}`, "amount", unit),
      field("Reason (optional)", "reason"),
    ],
    choices: [{ label: "Add credit", command }],
    basis: end ?? null,
  };
}

/** For a budget that stops a Goal. They change the Goal's own account, if it has one. @param {string} goal @param {string} budget */
export function budgetButtons(goal, budget) {
  const account = async () => (await view("card", { goal })).budgets.find((it) => it.budget === budget)?.of;
  return [
    button("Raise limit", async () => setLimit(budget, await account()), "primary"),
    button("Add credit", async () => grant(budget, await account())),
  ];
}
