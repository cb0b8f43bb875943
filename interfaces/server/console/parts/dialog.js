// Asking before acting. A live page can move under the pointer, so no command is sent by a click on it: a dialog says
// what will be sent, and stays still.

import { Refused, send } from "../api.js";
import { h } from "../dom.js";
import { refresh } from "../place.js";

/** @import { Command } from "../api.js" */
/** @import { Child } from "../dom.js" */
/**
 * @typedef {{ label: string, tone?: "primary" | "danger", command: (form: FormData) => Command | Promise<Command> }}
 * Choice
 */

let noticeTimer = 0;

/** @param {string} text */
export function notify(text) {
  const notice = /** @type {HTMLElement} */ (document.getElementById("notice"));
  notice.replaceChildren(h("p", text));
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => notice.replaceChildren(), 5000);
}

/** @param {unknown} error */
export function explain(error) {
  return error instanceof Refused ? `${error.message} ${error.next}` : String(error);
}

/** @param {string} title @param {Child} body @param {...Choice} choices */
export function ask(title, body, ...choices) {
  if (document.querySelector("dialog")) return;
  const problem = h("p.problem", { role: "alert" });
  const buttons = choices.map(({ label, tone = "primary" }, index) => h(`button.${tone}`, { value: index }, label));
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, choices.length ? "Cancel" : "Close");
  // A command whose reply was lost is sent again under the same key. One that was refused needs a new one.
  let key = newKey();

  /** @param {SubmitEvent & { target: HTMLFormElement, submitter: HTMLButtonElement }} event */
  async function submit(event) {
    event.preventDefault();
    const { label, command } = choices[Number(event.submitter.value)];
    try {
      const { seq } = await send({ ...(await command(new FormData(event.target))), key });
      dialog.close();
      notify(`${label}: done, as record #${seq}.`);
    } catch (error) {
      if (error instanceof Refused && error.code !== "unavailable") key = newKey();
      problem.replaceChildren(h("span", explain(error)));
    }
    refresh();
  }

  const form = h(
    "form",
    { onsubmit: submit },
    h("h2", { id: "question" }, title),
    body,
    problem,
    h("div.buttons", buttons, cancel),
  );
  const dialog = /** @type {HTMLDialogElement} */ (
    h("dialog", { "aria-labelledby": "question", onclose: () => dialog.remove() }, form)
  );
  document.body.append(dialog);
  dialog.showModal();
}

function newKey() {
  return `console-${crypto.getRandomValues(new BigUint64Array(2)).join("-")}`;
}

/** @param {string} label @param {string} name @param {import("../dom.js").Attributes} attributes */
export function field(label, name, attributes = {}) {
  const input = h("input", { name, autocomplete: "off", ...attributes });
  return attributes.type === "checkbox" ? h("label.check", input, label) : h("label.field", label, input);
}

/**
 * What was typed into a field, unless that is blank.
 * @param {FormData} form
 * @param {string} name
 */
export function typed(form, name) {
  return String(form.get(name) ?? "").trim() || undefined;
}
