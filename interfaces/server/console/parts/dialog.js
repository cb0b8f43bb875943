// Asking before acting. A live page can move under the pointer, so no command is sent by a click on it: a dialog says
// what will be sent, and stays still. Just before it sends, it reads its subject again, and asks anew if that changed.

import { Refused, send } from "../api.js";
import { h, patch, rememberFocus } from "../dom.js";
import { refresh } from "../place.js";

/** @import { Command } from "../api.js" */
/** @import { Child } from "../dom.js" */
/**
 * @typedef {{ label: string, tone?: "primary" | "danger", command: (form: FormData) => Command | Promise<Command> }}
 * Choice
 */
/**
 * `basis` is what the owner's answer rests on, if that can change.
 * @typedef {{ title: Child, body: Child, choices: Choice[], basis?: unknown }} Question
 */

const CHANGED = "This changed while it was open, so nothing was sent. Read it again.";

let noticeTimer = 0;
/** Rises when the reader goes elsewhere, so that a dialog that was still being read does not open there. */
let visit = 0;

addEventListener("hashchange", () => {
  visit += 1;
  document.querySelector("dialog")?.close();
});

/** @param {string} text */
function notify(text) {
  const notice = /** @type {HTMLElement} */ (document.getElementById("notice"));
  notice.replaceChildren(h("p", text));
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => notice.replaceChildren(), 8000);
}

/**
 * A refusal's `next` names commands, for a program to send. Only the server's advice on when to try again is for people.
 * @param {unknown} error
 * @param {HTMLFormElement} [form]
 */
function explain(error, form) {
  if (!(error instanceof Refused)) return /** @type {Error} */ (error).message;
  if (["unavailable", "rate_limited"].includes(error.code)) return `${error.message} ${error.next}`;
  const input = error.field && form?.elements.namedItem(error.field.split(".")[0]);
  const label = input instanceof HTMLElement && input.closest("label")?.firstChild?.textContent;
  return label ? error.message.replace(`${error.field}:`, label) : error.message;
}

/**
 * A button that opens a dialog.
 * @param {string} label
 * @param {() => Question | Promise<Question>} read
 */
export function button(label, read, tone = "") {
  async function onclick() {
    const [asked, restoreFocus] = [visit, rememberFocus()];
    try {
      const question = await read();
      if (asked === visit && !document.querySelector("dialog")) ask(question, read, restoreFocus);
    } catch (error) {
      notify(explain(error));
    }
  }
  return h(`button.${tone}`, { onclick, "data-key": label }, label);
}

/** @param {Question} question @param {() => Question | Promise<Question>} read @param {() => void} restoreFocus */
function ask(question, read, restoreFocus) {
  const form = /** @type {HTMLFormElement} */ (h("form", { onsubmit: submit }));
  const dialog = /** @type {HTMLDialogElement} */ (h("dialog", { "aria-labelledby": "question", onclose }, form));
  /**
   * A command whose reply was lost. It may have been recorded, so it goes again as it is, under the same key.
   * @type {{ entered: string, command: Command } | null}
   */
  let unanswered = null;
  let isSending = false;

  function onclose() {
    dialog.remove();
    restoreFocus();
  }

  /** What has gone cannot be called back, so while it is on its way nothing offers to. */
  function draw(problem = "") {
    const { title, body, choices } = question;
    const busy = { "aria-disabled": isSending && "true" };
    const buttons = choices.map(({ label, tone = "primary" }, value) => h(`button.${tone}`, { value, ...busy }, label));
    const cancel = { type: "button", onclick: () => dialog.close() };
    const fresh = h(
      "form",
      // With the focus here, a long dialog opens at its top, and a second Enter confirms nothing.
      h("h2", { id: "question", tabindex: -1 }, title),
      h("div.body", body),
      h("p.problem", { role: "alert" }, problem || null),
      h(
        "div.buttons",
        buttons,
        isSending ? h("span.faint", "Sending…") : h("button", cancel, choices.length ? "Cancel" : "Close"),
      ),
    );
    patch(form, fresh);
    dialog.setAttribute("closedby", isSending ? "none" : "closerequest");
  }

  /** @param {number} choice @returns {Promise<Command>} */
  async function prepare(choice) {
    const answers = new FormData(form);
    const entered = JSON.stringify([choice, ...answers]);
    if (unanswered?.entered === entered) return unanswered.command;
    if (question.basis !== undefined) {
      const seen = JSON.stringify(question.basis);
      question = await read();
      if (JSON.stringify(question.basis) !== seen) throw new Error(CHANGED);
    }
    const key = `console-${crypto.getRandomValues(new BigUint64Array(2)).join("-")}`;
    unanswered = { entered, command: { ...(await question.choices[choice].command(answers)), key } };
    return unanswered.command;
  }

  /** @param {SubmitEvent & { submitter: HTMLButtonElement | null }} event */
  async function submit(event) {
    event.preventDefault();
    const choice = Number(event.submitter?.value);
    if (isSending || !question.choices[choice]) return;
    const { label } = question.choices[choice];
    isSending = true;
    draw();
    try {
      const command = await prepare(choice);
      if (!dialog.open) return notify(`${label}: nothing was sent.`);
      const { seq } = await send(command);
      dialog.close();
      notify(`${label}: done, as record #${seq}.`);
    } catch (error) {
      if (!(error instanceof Refused && error.code === "unavailable")) unanswered = null;
      isSending = false;
      if (dialog.open) draw(explain(error, form));
      else notify(`${label}: ${explain(error)}`);
    }
    refresh();
  }

  dialog.addEventListener("cancel", (event) => isSending && event.preventDefault());
  draw();
  document.body.append(dialog);
  dialog.showModal();
  /** @type {HTMLElement} */ (form.querySelector("[autofocus]") ?? form.firstChild).focus();
}
