// What an owner is asked when the ledger's time is wrong.

import { h } from "../dom.js";
import { field } from "../parts/fields.js";

/** @returns {import("../parts/dialog.js").Question} */
export function correctClock() {
  return {
    title: "Correct the ledger's time?",
    body: [
      h("p", "This sets the ledger's time to its clock's, so check that the clock is right."),
      h("p", "Records with a later date then count as written now."),
      field("Reason", "reason", { required: true }),
    ],
    choices: [{ label: "Correct", command: (form) => ({ op: "clock.correct", reason: form.get("reason") }) }],
  };
}
