// Where the reader is, and what they have asked to see more of. The page and the `seq` are in the address, so that
// either can be bookmarked.

/**
 * `id` is that of the page's Goal, budget or range of days, and `of` names one of that budget's accounts.
 * @typedef {{ page: "overview" | (typeof PAGES)[number], id: string, of: string[], asOf: number | null }} Place
 */

const PAGES = /** @type {const} */ (["goal", "budget", "spending"]);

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
  const page = PAGES.find((name) => fields.has(name)) ?? "overview";
  const isSeq = Number.isSafeInteger(asOf) && asOf > 0;
  return { page, id: fields.get(page) ?? "", of: fields.getAll("of"), asOf: isSeq ? asOf : null, ...moving };
}

/**
 * The address of another page at this time, or of this page at another.
 * @param {Partial<Place>} change
 */
export function address(change) {
  const { page, id, of, asOf } = { ...here(), ...(change.page && { id: "", of: [] }), ...change };
  const fields = new URLSearchParams(page === "overview" ? {} : { [page]: id });
  for (const value of of) fields.append("of", value);
  if (asOf) fields.set("as_of", String(asOf));
  return `#${fields}`;
}

/** What tells one page from another, at whatever time. @param {Place} place */
export function pageKey(place = here()) {
  return address({ ...place, asOf: null });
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
    if (moving) history.replaceState(history.state, "", address({}));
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
 * @returns {T extends string ? string : T extends number ? number : boolean}
 */
export function chosen(name, otherwise) {
  return /** @type {any} */ (choices.get(`${pageKey()} ${name}`) ?? otherwise);
}

/** @param {string} name @param {string | number | boolean} value */
export function choose(name, value) {
  choices.set(`${pageKey()} ${name}`, value);
  refresh();
}
