// Building elements, and bringing the page up to date with them.
//
// A string only ever becomes a text node or an attribute's value, so nothing in the ledger can be markup. A page is
// built afresh for each change and then patched in, which keeps the focus, the selection and whatever is unfolded.

/** @typedef {Node | string | number | false | null | undefined | Child[]} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

const SVG_TAGS = new Set(["svg", "path", "rect", "line", "g", "title"]);
const HANDLERS = ["onclick", "oninput", "onchange", "onsubmit"];
/** Control characters, and those that reorder the text around them. */
const INVISIBLE = /[^\P{Cc}\n\r\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/**
 * An element. `"p.faint.small"` is a `p` with two classes.
 * @param {string} selector
 * @param {Attributes | Child} [first] Its attributes, or else its first child.
 * @param {...Child} rest
 */
export function h(selector, first, ...rest) {
  const hasAttributes = first?.constructor === Object;
  const attributes = /** @type {Attributes} */ (hasAttributes ? first : {});
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Reflect.set(element, name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : String(value));
  }
  append(element, [hasAttributes ? null : /** @type {Child} */ (first), rest]);
  return element;
}

/** @param {Element} parent @param {Child} child */
function append(parent, child) {
  if (Array.isArray(child)) child.forEach((each) => append(parent, each));
  else if (child instanceof Node) parent.append(child);
  else if (child !== false && child != null) parent.append(String(child).replace(INVISIBLE, spelledOut));
}

/** @param {string} character */
function spelledOut(character) {
  return `\\u{${character.charCodeAt(0).toString(16)}}`;
}

/**
 * Makes `live` hold what `fresh` does. Elements with a `data-key` keep their identity wherever they move.
 * @param {Element} live @param {Element} fresh
 */
export function patch(live, fresh) {
  const wanted = [...fresh.childNodes];
  const spare = Map.groupBy(live.childNodes, identity);
  const kept = wanted.map((node) => spare.get(identity(node))?.shift() ?? node);
  [...spare.values()].flat().forEach((node) => node.remove());
  let place = live.firstChild;
  kept.forEach((node, index) => {
    if (node !== wanted[index]) update(node, wanted[index]);
    if (node === place) place = node.nextSibling;
    else live.insertBefore(node, place);
  });
}

/** @param {Node} node */
function identity(node) {
  return `${node.nodeName} ${node instanceof Element ? node.getAttribute("data-key") : ""}`;
}

/** @param {Node} live @param {Node} fresh */
function update(live, fresh) {
  if (!(live instanceof Element && fresh instanceof Element)) {
    if (live.nodeValue !== fresh.nodeValue) live.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of live.getAttributeNames())
    if (name !== "open" && !fresh.hasAttribute(name)) live.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (live.getAttribute(name) !== value) live.setAttribute(name, value);
  for (const name of HANDLERS) Reflect.set(live, name, Reflect.get(fresh, name));
  // A field that is given no value keeps what was typed, and an output what it said of that.
  const value = fresh.getAttribute("value");
  if (
    live instanceof HTMLInputElement &&
    value !== null &&
    (live.type === "range" || live !== document.activeElement)
  ) {
    live.value = value;
  }
  if (!(live instanceof HTMLOutputElement)) patch(live, fresh);
}

/** Returns what brings the focus back if it is lost: to where it is now, or else to what is left around that. */
export function rememberFocus() {
  /** @type {HTMLElement[]} */
  const places = [];
  for (let place = document.activeElement; place instanceof HTMLElement; place = place.parentElement)
    places.push(place);
  return () => {
    for (const place of places) {
      if (document.activeElement !== document.body) return;
      place.focus({ preventScroll: true });
    }
  };
}
