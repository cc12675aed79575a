// The page's data, and the only ways in which elements are made: a string always stays text.

/* exported html, svg, byId, prose, shortened, reveal, viewsOf, link, results */

/**
 * @typedef {{file: string, line: number, column: number, endLine: number, endColumn: number}} Place
 * @typedef {{isSend: boolean, isCopy: boolean, channel: string, message: string}} Transfer
 * @typedef {{process: string, statement: string, location: Place, transfer: ?Transfer}} Statement
 * @typedef {{name: string, value: ?Encoded}} Row Null if the value is as before.
 * @typedef {string | {kind: string, parts: EncodedPart[]}} Encoded
 * @typedef {number | [?string, Encoded, ?number]} EncodedPart A number is the index of an earlier
 *   part: the one that is kept, or the one that a key and a value take the place of.
 * @typedef {{process: string, location: Place}} Position
 * @typedef {{actor: string, strength: string, standing: string, state: ?number, text: string}}
 *   Treatment
 * @typedef {{text: string, details: string[], state: number, location: ?Place}} Cause
 * @typedef {{message: string, help: ?string, location: ?Place}} Diagnostic
 * @typedef {{property: string, verdict: string, vacuous: boolean, reason: ?string}} Verdict
 * @typedef {{name: string, generated: number, distinct: number, queued: number, depth: number}}
 *   Search
 * @typedef {Record<string, string | number>} Attributes
 */

/**
 * @typedef {object} View
 * @property {?string} action
 * @property {?string} description The process and the label, in an algorithm.
 * @property {?Place} location
 * @property {Place[]} parts What a step of an algorithm may run.
 * @property {Statement[]} events
 * @property {Row[]} rows
 * @property {Position[]} positions
 */

/**
 * @typedef {object} Counterexample
 * @property {string} property
 * @property {string} summary
 * @property {boolean} perhapsNotShortest
 * @property {?Cause} cause
 * @property {Treatment[]} fairness
 * @property {Treatment[]} neglected
 * @property {View[]} views One for each state.
 * @property {?View} closing The step after the last state: back into the loop, or into an error.
 * @property {?number} loop
 */

/**
 * @typedef {object} Results
 * @property {string} model
 * @property {Verdict[]} verdicts
 * @property {Search[]} searches
 * @property {string[]} notes
 * @property {[string, string][]} settings The name and the text of each configuration.
 * @property {Diagnostic[]} warnings
 * @property {Diagnostic[]} errors
 * @property {{summary: string, lines: string[]}[]} advice
 * @property {Counterexample[]} counterexamples
 * @property {Record<string, string>} files
 */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 * @returns {T}
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(value));
  }
  children.forEach((child) => element.append(child));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
function html(tag, attributes, children = []) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 * @returns {SVGElementTagNameMap[K]}
 */
function svg(tag, attributes, children = []) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
function byId(id) {
  const element = document.getElementById(id);
  if (element === null) {
    throw new Error(`the page has no #${id}`);
  }
  return element;
}

/**
 * Makes an element answer to a click, and to the keyboard.
 * @param {HTMLElement} element
 * @param {() => void} action
 * @returns {HTMLElement}
 */
function link(element, action) {
  element.classList.add("link");
  element.tabIndex = 0;
  element.addEventListener("click", action);
  element.addEventListener("keydown", (event) => {
    if (event.key === "Enter") {
      action();
    }
  });
  return element;
}

/**
 * A sentence in which backticks enclose code.
 * @param {string} text
 * @returns {(Node | string)[]}
 */
function prose(text) {
  return text.split("`").map((part, index) => (index % 2 === 1 ? html("code", {}, [part]) : part));
}

/**
 * @param {string} text
 * @param {number} length
 * @returns {string}
 */
function shortened(text, length) {
  // A character takes at most two units, so the rest of a long text need not be looked at.
  const characters = [...text.slice(0, 2 * length + 2)];
  return characters.length <= length ? text : `${characters.slice(0, length - 1).join("")}…`;
}

/**
 * Scrolls a box, and never the page, so that a stretch of its content is in view.
 * @param {HTMLElement} box
 * @param {number} top
 * @param {number} bottom
 */
function reveal(box, top, bottom) {
  if (top < box.scrollTop || bottom > box.scrollTop + box.clientHeight) {
    box.scrollTop = Math.min(top, (top + bottom - box.clientHeight) / 2);
  }
}

/**
 * What can be stepped through. A position is an index here.
 * @param {Counterexample} trace
 * @returns {View[]}
 */
function viewsOf(trace) {
  return trace.closing === null ? trace.views : [...trace.views, trace.closing];
}

/** @type {Results} */
const results = JSON.parse(byId("data").textContent ?? "");
