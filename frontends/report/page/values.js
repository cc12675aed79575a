// The values of a trace, as trees. What a step leaves unchanged is the same object as before it.

/* global viewsOf */
/* exported statesOf, textOf, isShort, leadOf, pathTo, valueAt, changesIn, PUNCTUATION */

/** @type {Record<string, string[]>} */
const PUNCTUATION = {
  set: ["{", ", ", "}"],
  sequence: ["<<", ", ", ">>"],
  record: ["[", ", ", "]"],
  map: ["(", " @@ ", ")"],
};
// A value up to this long is shown on one line.
const SHORT_TEXT = 72;

/**
 * @typedef {object} Value
 * @property {?string} kind Null for a scalar.
 * @property {Part[]} parts
 * @property {?string} text Filled in when it is first needed.
 * @property {number} since The position from which it has been as it is.
 * @property {?Value} before What it took the place of.
 * @property {Part[]} gone The parts of that which it lacks.
 */

/** @typedef {{key: ?string, value: Value}} Part A set's elements have no keys. */

/** @typedef {{keys: string[], name: string}} Path A variable, or an entry such as `log[a][1]`. */

/**
 * @param {Encoded} encoded
 * @param {?Value} before
 * @param {number} since
 * @returns {Value}
 */
function decoded(encoded, before, since) {
  if (typeof encoded === "string") {
    return { kind: null, parts: [], text: encoded, since, before, gone: [] };
  }
  const old = before?.kind === encoded.kind ? before.parts : [];
  const parts = encoded.parts.map((part, index) => {
    const isKept = typeof part === "number";
    const earlier = isKept || part[2] === null ? null : old[part[2]].value;
    const value = isKept ? old[part].value : decoded(part[1], earlier, since);
    const key = isKept ? old[part].key : part[0];
    return { key: encoded.kind === "sequence" ? String(index + 1) : key, value };
  });
  const used = new Set(encoded.parts.map((part) => (typeof part === "number" ? part : part[2])));
  const gone = old.filter((_, index) => !used.has(index));
  return { kind: encoded.kind, parts, text: null, since, before, gone };
}

/**
 * For each position, its variables.
 * @param {Counterexample} trace
 * @returns {Map<string, Value>[]}
 */
function statesOf(trace) {
  /** @type {Map<string, Value>} */
  let state = new Map();
  return viewsOf(trace).map(({ rows }, position) => {
    const earlier = state;
    state = new Map();
    for (const { name, value } of rows) {
      const before = earlier.get(name) ?? null;
      const now = value === null ? before : decoded(value, before, position);
      if (now !== null) {
        state.set(name, now);
      }
    }
    return state;
  });
}

/**
 * What is written before a part of the value.
 * @param {Value} whole
 * @param {?string} key
 * @returns {string}
 */
function leadOf({ kind }, key) {
  return { record: `${key} |-> `, map: `${key} :> ` }[kind ?? ""] ?? "";
}

/**
 * @param {Value} value
 * @returns {string}
 */
function textOf(value) {
  if (value.text === null) {
    const [open, separator, close] = PUNCTUATION[value.kind ?? ""];
    const parts = value.parts.map((part) => leadOf(value, part.key) + textOf(part.value));
    value.text = open + parts.join(separator) + close;
  }
  return value.text;
}

/**
 * @param {Value} value
 * @returns {boolean}
 */
function isShort(value) {
  const count = value.parts.length;
  return count === 0 || (count < SHORT_TEXT && textOf(value).length <= SHORT_TEXT);
}

/**
 * @param {Path} path The way to the whole.
 * @param {Value} whole
 * @param {string} key
 * @returns {Path}
 */
function pathTo({ keys, name }, whole, key) {
  return { keys: [...keys, key], name: name + (whole.kind === "record" ? `.${key}` : `[${key}]`) };
}

/**
 * @param {Map<string, Value>} state
 * @param {string[]} keys
 * @returns {{value: Value, path: Path} | undefined} Undefined if the state has no such entry.
 */
function valueAt(state, [variable, ...keys]) {
  let value = state.get(variable);
  let path = { keys: [variable], name: variable };
  for (const key of keys) {
    if (value === undefined) {
      return undefined;
    }
    path = pathTo(path, value, key);
    value = value.parts.find((part) => part.key === key)?.value;
  }
  return value === undefined ? undefined : { value, path };
}

/**
 * What the step into a position has done to a value, as lines such as `term[a] = 2`.
 * @param {Value} value
 * @param {Path} path
 * @param {number} position
 * @returns {string[]}
 */
function changesIn(value, path, position) {
  if (value.since !== position) {
    return [];
  }
  if (value.kind === null || value.before?.kind !== value.kind) {
    return [`${path.name} = ${textOf(value)}`];
  }
  const changed = value.parts.filter((part) => part.value.since === position);
  const gained = changed.flatMap(({ key, value: part }) =>
    key === null
      ? [`${path.name} gains ${textOf(part)}`]
      : changesIn(part, pathTo(path, value, key), position),
  );
  const lost = value.gone.map((part) => leadOf(value, part.key) + textOf(part.value));
  const lines = [...gained, ...lost.map((text) => `${path.name} loses ${text}`)];
  // Only the order has changed.
  return lines.length > 0 ? lines : [`${path.name} = ${textOf(value)}`];
}
