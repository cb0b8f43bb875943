// A Goal's Todos, each with what keeps it from running. Each unfolds to its whole text and its terms.

import { view } from "../api.js";
import { h } from "../dom.js";
import { choose, chosen } from "../place.js";
import { moment, sentence, spoken } from "../words.js";
import { more, nothing, panel, pill, shown } from "./frame.js";

/** @typedef {import("../ledger").Views["todo"]["result"]} Todo */

const LONGEST_PAGE = 10_000;

/** @param {string} goal @param {number | null} asOf */
export async function todosPanel(goal, asOf) {
  const [closed, limit] = [chosen("closed todos", false), Math.min(shown("todos", 20), LONGEST_PAGE)];
  const { todos, next_after: hasMore } = await view("todos", { goal, closed, limit, words: true }, asOf);
  const toggle = h(
    "button.quiet",
    { onclick: () => choose("closed todos", !closed) },
    closed ? "Hide closed" : "Show closed",
  );
  const body = todos.length ? h("ul.folds", todos.map(row)) : nothing(closed ? "It has no Todos." : "No Todo is open.");
  return panel("Todos", toggle, body, Boolean(hasMore) && limit < LONGEST_PAGE && more("todos", limit));
}

/** @param {Todo} todo */
function row(todo) {
  const isOpen = todo.status === "open" || todo.status === "deferred";
  const notes = [
    todo.class !== "work" && !todo.words && spoken(todo.class).replace("user ", ""),
    todo.optional && "optional",
    todo.words && sentence(todo.words),
  ];
  const facts = [
    ["Comes after", todo.after.join(", ")],
    ["Approves", todo.act && `${spoken(todo.act.kind)}: ${todo.act.summary}`],
    ["Attempts that got nowhere", todo.attempts > 0 && [todo.attempts, ...todo.attempt_summaries].join("\n")],
    ["Closed", todo.closed_at && `${moment(todo.closed_at)}, by ${todo.closed_by ?? "the ledger"}`],
    ["Evidence", todo.evidence?.join("\n")],
    ["Note", todo.note],
    ["Validator", todo.validator],
    ["Assigned to", todo.assignee],
    ["Needs", todo.needs.join(", ")],
    ["Priority", String(todo.priority)],
  ].map(([label, value]) => value && h("div", h("dt", label), h("dd.text", value)));
  const said = notes.filter(Boolean).map((note) => [" · ", note]);
  const summary = h(
    "summary",
    h("span.what", h("span.text.clamped", todo.text), h("span.small.faint", h("span.id", todo.todo), said)),
    isOpen && todo.turn ? pill("under way", "good") : pill(todo.status),
  );
  return h("li.todo", { "data-key": todo.todo }, h("details", summary, h("dl.facts", facts)));
}
