// For a browser that has no token.

import { signInWithToken } from "../api.js";
import { h } from "../dom.js";
import { field, typed } from "../parts/fields.js";

/** @param {string} problem @param {(signedIn: true) => void} done */
export function signInPage(problem, done) {
  /** @param {SubmitEvent & { target: HTMLFormElement }} event */
  async function submit(event) {
    event.preventDefault();
    try {
      await signInWithToken(typed(new FormData(event.target), "token") ?? "");
      done(true);
    } catch (error) {
      event.target.querySelector(".problem")?.replaceChildren(/** @type {Error} */ (error).message);
    }
  }

  return h(
    "main.sign-in",
    { "data-key": "sign in" },
    h(
      "form.panel",
      { onsubmit: submit },
      h("h1.brand", h("img", { src: "console/icon.svg", alt: "" }), "Turnledger"),
      h("p.problem", { role: "alert" }, problem || null),
      h("p", "Open the link that ", h("code", "turnledger serve"), " printed, or make a token and paste it here:"),
      h("pre", "turnledger token create owner:NAME"),
      field("Token", "token", { type: "password", required: true, autofocus: true }),
      h("button.primary", "Sign in"),
    ),
  );
}
