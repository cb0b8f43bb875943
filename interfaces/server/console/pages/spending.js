// What was spent in some range of days: in all, over time, and by whom or on what.

import { view } from "../api.js";
import { h } from "../dom.js";
import { budgetsPanel, readBudgets } from "../parts/budgets.js";
import { barChart } from "../parts/charts.js";
import { csvButton } from "../parts/csv.js";
import { bar, chip, more, nothing, panel, shown, table } from "../parts/frame.js";
import { chosenRange, rangePicker } from "../parts/ranges.js";
import { choose, chosen } from "../place.js";
import { ZONE, amount, capitalised, dimensionName, figure, name, number, unitName } from "../words.js";

/** @import { Scene } from "../parts/frame.js" */
/** @import { Range } from "../parts/ranges.js" */
/** @typedef {import("../ledger").Views["settlements"]} Settlements */
/** @typedef {NonNullable<Settlements["result"]["rows"]>[number]} Row */
/** A value for each word of a breakdown that the reader has picked one of. @typedef {Record<string, string>} Filters */

/** How many Turns are looked at for the names of labels. */
const SAMPLE = 200;

/** @param {Scene} scene */
export async function spendingPage(scene) {
  const range = chosenRange(scene.now, scene.id);
  /** @type {Filters} */
  const filters = JSON.parse(chosen("filters", "{}"));
  const query = { ...range.bounds, ...narrowed(filters), zone: ZONE };
  const [overTime, { budgets, unread }] = await Promise.all([
    view("settlements", { ...query, breakdown: [range.step], limit: SAMPLE }, scene.asOf),
    readBudgets(scene.asOf),
  ]);
  const labelled = overTime.turns.flatMap(({ labels }) => Object.keys(labels).map((label) => `label:${label}`));
  const ofBudgets = budgets.flatMap(({ each }) => each ?? []).filter((word) => word.startsWith("label:"));
  const words = [...new Set(["goal", "agent", ...labelled, ...ofBudgets])].filter(
    (word) => !(word in filters || labelOf(word) in (scene.labels ?? {})),
  );
  const by = words.find((word) => word === chosen("by", "")) ?? words[0] ?? "todo";
  const [{ rows }, side] = await Promise.all([
    view("settlements", { ...query, breakdown: [by], limit: 1 }, scene.asOf),
    budgetsPanel(budgets, scene.now, scene, { unread }),
  ]);
  const units = Object.keys(overTime.totals);
  const unit = [chosen("unit", ""), "usd_micros", "tokens"].find((it) => units.includes(it)) ?? units[0];
  const whose = Object.entries(scene.labels ?? {}).map(([label, value]) => h("span.pill", `${label} `, name(value)));
  return h(
    "main",
    { "data-key": "spending", tabindex: -1 },
    h("div.title", h("div.what.line", h("h1", { tabindex: -1 }, "Spending"), whose)),
    h(
      "div.columns",
      h("div.first", totalPanel(overTime, range, unit, filters)),
      h("div.side", side),
      h("div.rest", unit && breakdownPanel(rows ?? [], { by, words, unit, units, range, filters })),
    ),
  );
}

/** @param {string} word */
const labelOf = (word) => (word.startsWith("label:") ? word.slice("label:".length) : "");

/** @param {string} word */
const heading = (word) => capitalised(dimensionName(word));

/** @param {Filters} filters @returns {Settlements["fields"]} */
function narrowed({ goal, agent, ...others }) {
  const labels = Object.entries(others).map(([word, value]) => [labelOf(word), value]);
  return { goal, agent, labels: labels.length > 0 ? Object.fromEntries(labels) : undefined };
}

/** @param {Settlements["result"]} spent @param {Range} range @param {string | undefined} unit @param {Filters} filters */
function totalPanel({ totals, estimated, count: turns, rows }, range, unit, filters) {
  const removable = Object.entries(filters).map(([word, value]) => {
    const onclick = () => choose("filters", JSON.stringify({ ...filters, [word]: undefined }));
    return h(
      "button.chip",
      { onclick, "data-key": word, "aria-pressed": "true" },
      `${heading(word)} `,
      name(value),
      " ×",
    );
  });
  const pickers = [rangePicker(range), removable.length > 0 && h("div.chips", removable)];
  const zone = h("span.small.faint", `Days are those of ${ZONE}`);
  if (!unit) return panel("Total", zone, pickers, nothing("Nothing was spent in this time."));
  const guessed = estimated[unit] ?? 0;
  const byStep = new Map(rows?.map((row) => [row.values[0], row]));
  const bars = range.steps.map((step) => ({
    label: step,
    total: byStep.get(step)?.totals[unit] ?? 0,
    estimated: byStep.get(step)?.estimated[unit] ?? 0,
  }));
  const units = Object.keys(totals).map((it) => chip("unit", it, it === unit, capitalised(unitName(it))));
  const body = h(
    "div.total.accent",
    h(
      "div.line",
      h(
        "div.what",
        h("p", h("b.figure", amount(totals[unit] ?? 0, unit))),
        h(
          "p.small.faint",
          `Turns and calls: ${number(turns)}`,
          guessed > 0 && h("span.guessed", `${figure(guessed, unit)} of it is an estimate`),
        ),
      ),
      units.length > 1 && h("div.chips", units),
    ),
    bars.length > 1 && barChart(bars, unit),
  );
  return panel("Total", zone, pickers, body);
}

/**
 * @param {Row[]} rows
 * @param {{ by: string, words: string[], unit: string, units: string[], range: Range, filters: Filters }} chosen
 */
function breakdownPanel(rows, { by, words, unit, units, range, filters }) {
  const spent = (/** @type {Row} */ row) => row.totals[unit] ?? 0;
  const sorted = rows.toSorted((one, other) => spent(other) - spent(one));
  const listed = sorted.slice(0, shown("rows", 15));
  const lines = listed.map((row) => {
    const [[value], guessed] = [row.values, row.estimated[unit] ?? 0];
    const onclick = () => choose("filters", JSON.stringify({ ...filters, [by]: value }));
    return [
      [
        value && words.includes(by) ? h("button.link.id", { onclick }, value) : h("span.faint", value || "(none)"),
        bar(spent(row) - guessed, spent(row), spent(sorted[0])),
      ],
      number(row.count),
      guessed > 0 && figure(guessed, unit),
      h("b", figure(spent(row), unit)),
    ];
  });
  const csv = csvButton(
    `spending-${range.first}-to-${range.last}`,
    [
      { name: labelOf(by) || by },
      { name: "count" },
      ...units.flatMap((it) => [{ unit: it }, { unit: it, name: "estimated_" }]),
    ],
    () =>
      sorted.map((row) => [
        row.values[0],
        row.count,
        ...units.flatMap((it) => [row.totals[it] ?? 0, row.estimated[it] ?? 0]),
      ]),
  );
  return panel(
    "Breakdown",
    csv,
    h(
      "div.chips",
      words.map((word) => chip("by", word, word === by, heading(word))),
    ),
    table([heading(by), "Count", "Estimated", capitalised(unitName(unit))], lines),
    more("rows", listed.length, sorted.length),
  );
}
