// What an owner is asked about a Todo. Each command holds only for the revision that was shown.

import { view } from "../api.js";
import { h } from "../dom.js";
import { field, typed } from "../parts/fields.js";
import { name, spoken } from "../words.js";

/** @import { Child } from "../dom.js" */
/** @import { Choice, Question } from "../parts/dialog.js" */
/** @typedef {import("../ledger").Views["todo"]["result"]} Todo */

/** @param {string} goal @param {Todo} todo @param {Child} body @param {Choice} choice @returns {Question} */
function about(goal, { todo, text, revision, act }, body, choice) {
  const command = async (/** @type {FormData} */ form) => ({
    ...(await choice.command(form)),
    goal,
    todo,
    expect_revision: revision,
  });
  return {
    title: [`${choice.label}: `, name(todo), " of ", name(goal)],
    body: [
      h("blockquote.text", text),
      act && h("p.callout.accent", `This approves one ${spoken(act.kind)}: `, name(act.summary)),
      body,
    ],
    choices: [{ ...choice, command }],
    basis: revision,
  };
}

/** Approves a gate, or marks an action done. @param {string} goal @param {string} id */
export async function complete(goal, id) {
  const todo = await view("todo", { goal, todo: id });
  const { validator } = todo;
  const [label, evidence] = todo.class === "user_gate" ? ["Approve", "Approved"] : ["Mark done", "Done"];
  const passed = field("I ran this validator, and it exited 0", "passed", { type: "checkbox", required: true });
  const body = [
    // Under another key, the box of a changed validator is not ticked.
    validator && h("div.body", { "data-key": validator }, h("pre", validator), passed),
    field("Note (optional)", "note"),
  ];
  const validation = validator ? { validator, exit_code: 0 } : undefined;
  return about(goal, todo, body, {
    label,
    command: (form) => ({ op: "todo.complete", evidence: [typed(form, "note") ?? evidence], validation }),
  });
}

/** Rejects a gate, or cancels any other Todo. @param {string} goal @param {string} id */
export async function cancel(goal, id) {
  const todo = await view("todo", { goal, todo: id });
  const isGate = todo.class === "user_gate";
  const body = [
    h("p", isGate ? "The Goal is then held until you resume it." : "It will not be done."),
    field("Reason", "reason", { required: true }),
  ];
  return about(goal, todo, body, {
    label: isGate ? "Reject" : "Cancel Todo",
    tone: "danger",
    command: (form) => ({ op: "todo.cancel", reason: form.get("reason") }),
  });
}

/** @param {string} goal @param {string} id */
export async function reopen(goal, id) {
  const todo = await view("todo", { goal, todo: id });
  if (todo.lost.length > 0) {
    const after = todo.after.filter((other) => !todo.lost.includes(other));
    const body = h("p", "It will no longer come after ", name(todo.lost.join(", ")), ".");
    return about(goal, todo, body, { label: "Reopen", command: () => ({ op: "todo.edit", after }) });
  }
  const body = h("p", "It will no longer wait for ", name(String(todo.resume_when)), ".");
  return about(goal, todo, body, { label: "Reopen", command: () => ({ op: "todo.reopen" }) });
}
