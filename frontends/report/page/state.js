// Shows one state. What its step has changed is open, and the rest is folded.

/* global html, byId, shortened, reveal */
/* global textOf, isShort, leadOf, pathTo, valueAt, changesIn, PUNCTUATION */
/* exported StatePane */

const PREVIEW_LENGTH = 120;
const MOST_NOTES = 6;
// Fewer unchanged entries in a row than this take no more room than their fold would.
const LEAST_FOLDED = 3;

/**
 * @typedef {object} Spot Where a value is shown.
 * @property {Path} path
 * @property {boolean} isAddressable False inside a set, whose elements have no names.
 * @property {boolean} [isPinned] It is at the top of a row among the pins.
 */

/**
 * @param {string} kind
 * @param {string} label
 * @param {() => void} action
 * @returns {HTMLElement}
 */
function toolButton(kind, label, action) {
  const button = html("button", { class: `tool ${kind}`, "aria-label": label, title: label });
  button.addEventListener("click", action);
  return button;
}

class StatePane {
  /**
   * @param {Map<string, Value>[]} states
   * @param {(path: Path) => void} showHistory
   * @param {() => void} onPin
   */
  constructor(states, showHistory, onPin) {
    this.states = states;
    this.showHistory = showHistory;
    this.onPin = onPin;
    this.position = 0;
    /** In lower case. */
    this.query = "";
    /** @type {Map<string, string[]>} The keys of each pinned path. */
    this.pins = new Map();
    /** @type {Map<string, boolean>} What the reader has opened or closed. It outlasts a step. */
    this.opened = new Map();
    /** @type {Set<string>} The folds that the reader has opened in this state. */
    this.unfolded = new Set();
  }

  /** @param {number} position */
  show(position) {
    this.position = position;
    this.unfolded.clear();
    this.draw();
    const box = byId("variables");
    const spots = this.highlights();
    const last = spots.at(-1);
    if (last !== undefined) {
      const origin = box.getBoundingClientRect().top - box.scrollTop;
      reveal(box, spots[0].top - origin - 3 * spots[0].height, last.bottom - origin + last.height);
    }
  }

  /** @returns {DOMRect[]} Where the matches are, or else the changes. */
  highlights() {
    const box = byId("variables");
    const wanted = box.querySelector(".found") === null ? "mark, del, .new" : ".found";
    return [...box.querySelectorAll(wanted)].map((it) => it.getBoundingClientRect());
  }

  /** Scrolls the page to the state, if some of what has changed is outside the window. */
  bringIntoView() {
    const box = byId("variables").getBoundingClientRect();
    const shown = this.highlights().filter((it) => it.top >= box.top && it.bottom <= box.bottom);
    const top = byId("controls").getBoundingClientRect().bottom;
    if (shown.some((it) => it.top < top || it.bottom > window.innerHeight)) {
      byId("panes").scrollIntoView({ block: "start" });
    }
  }

  draw() {
    const state = this.states[this.position];
    const rows = [...state].map(([name, value]) => this.row({ keys: [name], name }, value, false));
    byId("state").replaceChildren(...rows);
    const pinned = [...this.pins.values()].map((keys) => {
      const found = valueAt(state, keys);
      const name = keys[0] + keys.slice(1).map((key) => `[${key}]`).join("");
      return this.row(found?.path ?? { keys, name }, found?.value, true);
    });
    byId("pinned").replaceChildren(...pinned);
    byId("pins").hidden = pinned.length === 0;
  }

  /** @type {(value: Value) => boolean} */
  isChanged = (value) => this.position > 0 && value.since === this.position;

  /**
   * @param {Path} path
   * @param {Value | undefined} value
   * @param {boolean} isPinned
   * @returns {HTMLElement}
   */
  row(path, value, isPinned) {
    const heading = html("th", {}, [path.name, ...this.tools({ path, isAddressable: true })]);
    if (value === undefined) {
      return html("tr", {}, [heading, html("td", { class: "faint" }, ["not in this state"])]);
    }
    const content = this.tree(value, { path, isAddressable: true, isPinned }, []);
    const attributes = { class: this.isChanged(value) ? "changed" : "" };
    return html("tr", attributes, [heading, html("td", {}, content)]);
  }

  /**
   * @param {Spot} spot
   * @returns {HTMLElement[]}
   */
  tools({ path, isAddressable }) {
    const id = JSON.stringify(path.keys);
    const pin = toolButton("pin", `Pin ${path.name}`, () => {
      if (!this.pins.delete(id)) {
        this.pins.set(id, path.keys);
      }
      this.draw();
      this.onPin();
    });
    pin.setAttribute("aria-pressed", String(this.pins.has(id)));
    const past = toolButton("past", `History of ${path.name}`, () => this.showHistory(path));
    return isAddressable ? [pin, past] : [];
  }

  /**
   * @param {Value} whole
   * @param {Spot} spot
   * @param {number} index
   * @returns {Spot}
   */
  spotOfPart(whole, { path, isAddressable }, index) {
    const { key } = whole.parts[index];
    return key === null
      ? { path: { keys: [...path.keys, `#${index}`], name: path.name }, isAddressable: false }
      : { path: pathTo(path, whole, key), isAddressable };
  }

  /**
   * Whether the query names this very value, and whether it matches one of its parts.
   * @param {Value} value
   * @param {Spot} spot
   * @returns {"here" | "below" | null}
   */
  match(value, spot) {
    if (this.query === "") {
      return null;
    }
    const name = spot.path.name;
    const own = isShort(value) ? `${name} = ${textOf(value)}` : name;
    if (own.toLowerCase().includes(this.query)) {
      return "here";
    }
    const isBelow = value.parts.some(
      (part, index) => this.match(part.value, this.spotOfPart(value, spot, index)) !== null,
    );
    return isBelow ? "below" : null;
  }

  /**
   * The text of a value, with what is new marked.
   * @param {Value} value
   * @returns {(Node | string)[]}
   */
  inline(value) {
    const hasNewParts = value.parts.some((part) => this.isChanged(part.value));
    if (!this.isChanged(value)) {
      return [shortened(textOf(value), isShort(value) ? Infinity : PREVIEW_LENGTH)];
    }
    if (value.before?.kind !== value.kind || !hasNewParts || !isShort(value)) {
      const text = shortened(textOf(value), isShort(value) ? Infinity : PREVIEW_LENGTH);
      return [html("mark", {}, [text])];
    }
    const [open, separator, close] = PUNCTUATION[value.kind ?? ""];
    const parts = value.parts.flatMap(({ key, value: part }, index) => [
      (index === 0 ? "" : separator) + leadOf(value, key),
      ...this.inline(part),
    ]);
    return [open, ...parts, close];
  }

  /**
   * What a value on one line was before.
   * @param {Value} value
   * @param {Path} path
   * @returns {HTMLElement[]}
   */
  notes(value, path) {
    if (!this.isChanged(value) || value.before === null) {
      return [];
    }
    const lines = isShort(value.before)
      ? [`was ${textOf(value.before)}`]
      : changesIn(value, path, this.position).slice(0, MOST_NOTES);
    return lines.map((line) => html("div", { class: "faint" }, [shortened(line, PREVIEW_LENGTH)]));
  }

  /**
   * @param {Value} value
   * @param {Spot} spot
   * @param {(Node | string)[]} label What stands before it on its line.
   * @returns {HTMLElement[]}
   */
  tree(value, spot, label) {
    const [id, match] = [JSON.stringify(spot.path.keys), this.match(value, spot)];
    const isWatched = this.isChanged(value) || spot.isPinned === true;
    const isOfInterest = match === "below" || (isWatched && !isShort(value));
    const isOpen = value.parts.length > 0 && (this.opened.get(id) ?? isOfInterest);
    const toggle = toolButton("toggle", `Open ${spot.path.name}`, () => {
      this.opened.set(id, !isOpen);
      this.draw();
    });
    toggle.setAttribute("aria-expanded", String(isOpen));
    const start = [...(value.parts.length > 0 ? [toggle] : []), ...label];
    const kinds = ["line", match === "here" && "found", !isOpen && !isShort(value) && "preview"];
    const attributes = { class: kinds.filter(Boolean).join(" ") };
    if (!isOpen) {
      const line = html("div", attributes, [...start, ...this.inline(value)]);
      return [line, ...this.notes(value, spot.path)];
    }
    const size = html("span", { class: "faint" }, [`${value.kind} of ${value.parts.length}`]);
    const parts = html("div", { class: "parts" }, this.parts(value, spot, id));
    return [html("div", attributes, [...start, size]), parts];
  }

  /**
   * @param {Value} whole
   * @param {Spot} spot
   * @param {string} id
   * @returns {HTMLElement[]}
   */
  parts(whole, spot, id) {
    const spots = whole.parts.map((_, index) => this.spotOfPart(whole, spot, index));
    const isWanted = whole.parts.map(
      ({ value }, index) =>
        this.isChanged(value) ||
        this.match(value, spots[index]) !== null ||
        this.opened.get(JSON.stringify(spots[index].path.keys)) === true,
    );
    const gone = this.isChanged(whole) ? whole.gone : [];
    // What the reader has opened, with nothing in it to point at, is shown whole.
    const folds = isWanted.includes(true) || gone.length > 0;
    /** @type {HTMLElement[]} */
    const lines = [];
    for (let index = 0; index < spots.length; ) {
      const next = isWanted.indexOf(true, index);
      const end = Math.max(next < 0 ? spots.length : next, index + 1);
      const fold = `${id} ${index}`;
      if (folds && end - index >= LEAST_FOLDED && !this.unfolded.has(fold)) {
        lines.push(this.foldButton(fold, end - index));
        index = end;
      }
      for (; index < end; index++) {
        const { key, value } = whole.parts[index];
        const kind = this.isChanged(value) && value.before === null ? "key new" : "key";
        const name = html("span", { class: kind }, [key ?? "", ...this.tools(spots[index])]);
        this.tree(value, spots[index], key === null ? [] : [name]).forEach((it) => lines.push(it));
      }
    }
    const lost = gone.map(({ key, value }) => {
      const text = shortened(leadOf(whole, key) + textOf(value), 4 * PREVIEW_LENGTH);
      return html("div", { class: "line" }, [html("del", {}, [text])]);
    });
    return [...lines, ...lost];
  }

  /**
   * @param {string} fold
   * @param {number} count
   * @returns {HTMLElement}
   */
  foldButton(fold, count) {
    const button = html("button", { class: "fold" }, [`${count} unchanged`]);
    button.addEventListener("click", () => {
      this.unfolded.add(fold);
      this.draw();
    });
    return button;
  }
}
