// Where the reader is, and what they have asked to see more of. The Goal and the `seq` are in the address, so that
// either can be bookmarked.

/** @typedef {{ goal: string | null, asOf: number | null }} Place */

/**
 * Where the slider is while it moves. Browsers ignore an address that changes too often.
 * @type {{ asOf: number | null } | null}
 */
let moving = null;
let settling = 0;

/** @returns {Place} */
export function here() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const asOf = Number(fields.get("as_of"));
  return { goal: fields.get("goal"), asOf: Number.isSafeInteger(asOf) && asOf > 0 ? asOf : null, ...moving };
}

/**
 * The address of this place with some of it changed.
 * @param {Partial<Place>} change
 */
export function address(change) {
  const { goal, asOf } = { ...here(), ...change };
  return `#${new URLSearchParams({ ...(goal && { goal }), ...(asOf && { as_of: String(asOf) }) })}`;
}

/** Asks for the page to be read again. */
export function refresh() {
  dispatchEvent(new Event("refresh"));
}

/**
 * Goes to another `seq` with no new entry in the browser's history.
 * @param {number | null} asOf
 */
export function travel(asOf) {
  moving = { asOf };
  clearTimeout(settling);
  settling = setTimeout(() => {
    if (moving) history.replaceState(null, "", address({}));
    moving = null;
  }, 300);
  refresh();
}

addEventListener("hashchange", () => (moving = null));

/**
 * Choices made on this page, such as a filter.
 * @type {Map<string, string | number | boolean>}
 */
const choices = new Map();

/**
 * @template {string | number | boolean} T
 * @param {string} name
 * @param {T} otherwise
 * @returns {T}
 */
export function chosen(name, otherwise) {
  return /** @type {T} */ (choices.get(`${here().goal ?? ""} ${name}`) ?? otherwise);
}

/** @param {string} name @param {string | number | boolean} value */
export function choose(name, value) {
  choices.set(`${here().goal ?? ""} ${name}`, value);
  refresh();
}
