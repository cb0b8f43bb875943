// One budget, or one of its accounts: how it stands, its fullest accounts, and its past periods.

import { view } from "../api.js";
import { h } from "../dom.js";
import { balanceRow, cap, isSum, meter, tone } from "../parts/budgets.js";
import { csvButton } from "../parts/csv.js";
import { button } from "../parts/dialog.js";
import { field } from "../parts/fields.js";
import { bar, more, nothing, panel, shown, table } from "../parts/frame.js";
import { growth } from "../parts/growth.js";
import { address } from "../place.js";
import { grant, setLimit } from "../questions/budgets.js";
import { accountName, capitalised, dimensionName, figure, name, number, period, unitName } from "../words.js";

/** @import { Scene } from "../parts/frame.js" */
/** @import { Budget } from "../parts/growth.js" */

const LONGEST_PAGE = 10_000;

/** @param {Scene} scene */
export async function budgetPage(scene) {
  const { id: budget, asOf } = scene;
  const of = scene.of.length > 0 ? scene.of : undefined;
  const balance = await view("budget", { budget, of }, asOf);
  const [points, list] = await Promise.all([
    growth(balance, scene.now, scene),
    isSum(balance) ? accountsPanel(balance, scene) : balance.resets && periodsPanel(balance, asOf),
  ]);
  const back = of && !scene.labels ? { page: /** @type {const} */ ("budget"), id: budget } : undefined;
  const buttons = scene.mayManage && [
    !isSum(balance) && button("Add credit", () => grant(budget, of)),
    button("Change limit", () => setLimit(budget, of)),
  ];
  return h(
    "main",
    { "data-key": `budget ${budget} ${of}`, tabindex: -1 },
    h("a.back", { href: address(back ?? { page: "spending" }) }, back ? "← All accounts" : "← Spending"),
    h("div.title", h("h1.what.id", { tabindex: -1 }, accountName(balance)), h("div.buttons", buttons)),
    h(
      "div.columns",
      h("div.first", panel("Now", null, h("ul.rows", balanceRow(balance, { points, now: scene.now })))),
      h("div.side", termsPanel(balance)),
      h("div.rest", list),
    ),
  );
}

/** @param {Budget} balance */
function termsPanel({ unit, all_goals, only, each, resets, window, zone, utc_offset, starts, warn_at }) {
  const terms = [
    ["Counts", unitName(unit)],
    ["Binds", all_goals ? "every Goal" : "the Goals that list it"],
    ["Only Turns with", only && Object.entries(only).map(([label, value]) => h("p", `${label} `, name(String(value))))],
    ["An account for each", each?.map(dimensionName).join(" and ")],
    [
      "Resets",
      resets ? `each ${resets}, in ${zone ?? `UTC${utc_offset ?? ""}`}` : window ? `rolling ${window}` : "never",
    ],
    ["A period starts", starts?.replace("T", " ")],
    ["Warns", warn_at === 0 ? "never" : `at ${warn_at ?? 80}%`],
  ];
  const facts = terms.map(([term, value]) => value && h("div", h("dt", term), h("dd", value)));
  return panel("Terms", null, h("dl.facts", facts));
}

/** @param {Budget} whole @param {Scene} scene */
async function accountsPanel({ budget, unit, each }, { asOf }) {
  const limit = Math.min(shown("accounts", 15), LONGEST_PAGE);
  const { accounts, count } = await view("accounts", { budget, limit }, asOf);
  const names = (each ?? []).map((word) => capitalised(dimensionName(word)));
  const place = (/** @type {string[]} */ of) => address({ page: "budget", id: budget, of });
  /** @param {SubmitEvent & { target: HTMLFormElement }} event */
  function onsubmit(event) {
    event.preventDefault();
    location.hash = place(new FormData(event.target).getAll("of").map((value) => String(value).trim()));
  }
  const finder = h(
    "form.finder",
    { onsubmit },
    names.map((label) => field(label, "of", { required: true })),
    h("button", "Open"),
  );
  const lines = accounts.map((it) => [
    [h("a.id", { href: place(it.of ?? []) }, it.of?.join(" · ")), h(`div.${tone(it)}`, meter(it))],
    figure(cap(it), unit),
    figure(it.available, unit),
    h("b", figure(it.spent, unit)),
  ]);
  return panel(
    "Accounts",
    h("span.small.faint", `${number(count)} in use, fullest first`),
    finder,
    lines.length ? table([names.join(" · "), "Limit", "Left", "Spent"], lines) : nothing("None has been used."),
    limit < LONGEST_PAGE && more("accounts", accounts.length, count),
  );
}

/** @param {Budget} balance @param {number | null} asOf */
async function periodsPanel({ budget, of, unit }, asOf) {
  const { periods } = await view("periods", { budget, of }, asOf);
  if (periods.length === 0) return panel("Periods", null, nothing("No period has a debit or a grant."));
  const listed = periods.toReversed().slice(0, shown("periods", 12));
  const lines = listed.map(({ start, end, limit, granted, spent, estimated, overrun }) => [
    [period(start, end), h(`div.${overrun > 0 ? "bad" : "accent"}`, bar(spent - estimated, spent, limit + granted))],
    figure(limit + granted, unit),
    estimated > 0 && figure(estimated, unit),
    [h("b", figure(spent, unit)), overrun > 0 && h("p.problem.small", `${figure(overrun, unit)} over`)],
  ]);
  const sums = /** @type {const} */ (["limit", "granted", "spent", "estimated", "overrun"]);
  const csv = csvButton(
    `periods-${[budget, ...(of ?? [])].join("-")}`,
    [{ name: "start" }, { name: "end" }, ...sums.map((sum) => ({ name: `${sum}_`, unit }))],
    () => periods.map((it) => [it.start, it.end, ...sums.map((sum) => it[sum])]),
  );
  return panel(
    "Periods",
    csv,
    table(["Period", "Limit", "Estimated", "Spent"], lines),
    more("periods", listed.length, periods.length),
  );
}
