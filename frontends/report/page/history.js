// Looks along the whole trace: for the history of one value, and for the steps that match a query.

/* global html, byId, link, shortened, reveal, textOf, isShort, valueAt, changesIn */
/* exported drawHistory, stepsMatching */

const LONGEST_ENTRY = 240;

/**
 * Lists each position at which the value is another than before.
 * @param {Path} path
 * @param {Map<string, Value>[]} states
 * @param {(position: number) => string} nameOf
 * @param {(position: number) => void} goTo
 * @returns {(position: number) => void} Moves the highlight.
 */
function drawHistory(path, states, nameOf, goTo) {
  const values = states.map((state) => valueAt(state, path.keys)?.value);
  /** @type {(one?: Value, other?: Value) => boolean} */
  const differ = (one, other) =>
    one !== other && (one === undefined || other === undefined || textOf(one) !== textOf(other));
  const positions = [...values.keys()].filter(
    (position) => position === 0 || differ(values[position - 1], values[position]),
  );
  const rows = positions.map((position) => {
    const value = values[position];
    const isWhole = value === undefined || position === 0 || isShort(value);
    const changes = isWhole ? [] : changesIn(value, path, position);
    const whole = value === undefined ? "not in this state" : textOf(value);
    const text = shortened(changes.length > 0 ? changes.join("; ") : whole, LONGEST_ENTRY);
    const row = html("tr", {}, [html("th", {}, [nameOf(position)]), html("td", {}, [text])]);
    return link(row, () => goTo(position));
  });
  const count = positions.length - 1;
  byId("subject").textContent = `History of ${path.name}: ${count} change${count === 1 ? "" : "s"}`;
  byId("changes").replaceChildren(...rows);
  byId("history").hidden = false;
  return (position) => {
    const later = positions.findIndex((it) => it > position);
    const current = rows.at(later < 0 ? -1 : later - 1);
    rows.forEach((row) => row.classList.toggle("current", row === current));
    const box = byId("changes").parentElement;
    if (current !== undefined && box !== null) {
      reveal(box, current.offsetTop, current.offsetTop + current.offsetHeight);
    }
  };
}

/**
 * The positions whose step has the query in its name, or in what it changes.
 * @param {string} query In lower case.
 * @param {View[]} views
 * @param {Map<string, Value>[]} states
 * @returns {number[]}
 */
function stepsMatching(query, views, states) {
  return [...views.keys()].filter((position) => {
    const { action, description, events } = views[position];
    const variables = position === 0 ? [] : [...states[position]];
    const changes = variables.flatMap(([name, value]) =>
      changesIn(value, { keys: [name], name }, position),
    );
    const texts = [action, description, ...events.map((event) => event.statement), ...changes];
    return texts.some((text) => text?.toLowerCase().includes(query));
  });
}
