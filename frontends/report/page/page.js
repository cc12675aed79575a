// Steps through the counterexamples, and keeps the place in the URL.

/* global html, byId, prose, link, viewsOf, results, statesOf, StatePane, showSource */
/* global drawTrace, drawChart, drawHistory, stepsMatching, showSummary, fillSection */

const LONG_STRIDE = 10;

/** Where the reader is in one counterexample. */
class Stepper {
  /** @param {number} index Of the counterexample. */
  constructor(index) {
    const trace = results.counterexamples[index];
    this.index = index;
    this.trace = trace;
    this.views = viewsOf(trace);
    this.states = statesOf(trace);
    this.pane = new StatePane(this.states, this.showHistory.bind(this), this.record.bind(this));
    /** @type {?((position: number) => void)} */
    this.historyMarker = null;
    /** @type {number[]} The positions that match the search. */
    this.matches = [];
    this.position = 0;
    /** @type {((position: number) => void)[]} */
    this.markers = [];
    byId("headline").textContent = trace.summary;
    byId("cause").replaceChildren(...this.cause());
    fillSection("fairness", trace.fairness.map((row) => this.treatment(row, true)));
    fillSection("neglected", trace.neglected.map((row) => this.treatment(row, false)));
    this.closeHistory();
    const choices = [...byId("choices").children];
    choices.forEach((it, own) => it.setAttribute("aria-pressed", String(own === index)));
  }

  /** Puts the place into the URL, in the form that `openAddress` reads. */
  record() {
    const address = new URLSearchParams(this.index > 0 ? { trace: String(this.index + 1) } : {});
    address.set("state", String(this.position + 1));
    [...this.pane.pins.keys()].forEach((pin) => address.append("pin", pin));
    try {
      history.replaceState(null, "", `#${address}`);
    } catch {
      // A browser may refuse, as in a sandbox or while a key is held down.
    }
  }

  /** @param {Path} path */
  showHistory(path) {
    /** @type {(position: number) => string} */
    const nameOf = (position) => {
      const state = position < this.trace.views.length ? position : (this.trace.loop ?? position);
      return `${state + 1}  ${this.views[position].action ?? "stuttering"}`;
    };
    this.historyMarker = drawHistory(path, this.states, nameOf, this.goTo.bind(this));
    this.goTo(this.position);
    byId("history").scrollIntoView({ block: "nearest" });
  }

  closeHistory() {
    this.historyMarker = null;
    byId("history").hidden = true;
  }

  /** @param {string} text */
  search(text) {
    const query = text.trim().toLowerCase();
    this.pane.query = query;
    this.matches = query === "" ? [] : stepsMatching(query, this.views, this.states);
    this.goTo(this.position);
  }

  /** @param {boolean} isBackwards Either way it goes round. */
  goToMatch(isBackwards) {
    const matches = isBackwards ? [...this.matches].reverse() : this.matches;
    const beyond = matches.find((it) => (isBackwards ? it < this.position : it > this.position));
    this.visit(beyond ?? matches.at(0) ?? this.position);
  }

  showMatches() {
    const [count, rank] = [this.matches.length, this.matches.indexOf(this.position) + 1];
    const steps = `${rank > 0 ? `${rank} of ` : ""}${count} step${count === 1 ? "" : "s"}`;
    byId("matches").textContent = this.pane.query === "" ? "" : steps;
    byId("nextMatch").hidden = count === 0;
  }

  draw() {
    const goTo = this.goTo.bind(this);
    this.markers = [drawTrace(this.trace, goTo), drawChart(this.trace, goTo)];
    this.goTo(this.position);
  }

  /** @returns {(Node | string)[]} */
  cause() {
    const cause = this.trace.cause;
    const caveat = "This trace is perhaps not the shortest.";
    const lines = [...(cause?.details ?? []), ...(this.trace.perhapsNotShortest ? [caveat] : [])];
    const details = lines.flatMap((line) => [html("br", {}), ...prose(line)]);
    if (cause === null || cause.location === null) {
      return cause === null ? details.slice(1) : [...prose(cause.text), ...details];
    }
    const place = cause.location;
    const anchor = html("a", { href: "#source" }, [`${place.file}:${place.line}`]);
    anchor.addEventListener("click", (event) => {
      event.preventDefault();
      this.goTo(cause.state);
      showSource([place], this.views[this.position].positions);
    });
    return [...prose(cause.text), " ", anchor, ...details];
  }

  /**
   * @param {Treatment} row
   * @param {boolean} isGiven Whether the model has this fairness.
   * @returns {HTMLElement}
   */
  treatment({ actor, strength, standing, state, text }, isGiven) {
    const prefix = strength === "weak" ? "WF" : "SF";
    const name = html("th", {}, [isGiven ? `${prefix} ${actor}` : actor]);
    const row = html("tr", {}, [name, html("td", {}, prose(text))]);
    if (state === null) {
      return row;
    }
    return link(row, () => {
      // A step is shown with the state that it leads to.
      this.goTo(standing === "taken" ? state + 1 : state);
      byId("panes").scrollIntoView({ block: "nearest" });
    });
  }

  /** @param {number} position */
  goTo(position) {
    const { views, loop } = this.trace;
    this.position = Math.min(Math.max(position, 0), this.views.length - 1);
    const view = this.views[this.position];
    const { action, description, location, parts, events, positions } = view;
    const inLoop = this.position >= (loop ?? Infinity) ? ", in the loop" : "";
    const afterLast = loop === null ? "The failing step" : `Back to state ${loop + 1}`;
    byId("position").textContent =
      this.position < views.length
        ? `State ${this.position + 1} of ${views.length}${inLoop}`
        : afterLast;
    byId("action").textContent = description ?? action ?? "stuttering";
    byId("previous").toggleAttribute("disabled", this.position === 0);
    byId("next").toggleAttribute("disabled", loop === null && this.isAtEnd());
    this.pane.show(this.position);
    const statements = [...parts, ...events.map((event) => event.location)];
    showSource(location === null ? statements : [location, ...statements], positions);
    this.markers.forEach((moveTo) => moveTo(this.position));
    this.historyMarker?.(this.position);
    this.showMatches();
    this.record();
  }

  /** @returns {boolean} */
  isAtEnd() {
    return this.position === this.views.length - 1;
  }

  /** @param {number} steps Forwards from the end, the loop begins again. */
  move(steps) {
    const { loop } = this.trace;
    const start = steps > 0 && loop !== null && this.isAtEnd() ? loop : this.position;
    this.visit(start + steps);
  }

  /**
   * Goes to a position, for a reader who wants to see its state.
   * @param {number} position
   */
  visit(position) {
    this.goTo(position);
    // One who has scrolled down to the chart steps through that.
    if (byId("panes").getBoundingClientRect().bottom > window.innerHeight / 2) {
      this.pane.bringIntoView();
    }
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const stride = event.shiftKey ? LONG_STRIDE : 1;
    const reactions = new Map([
      ["arrowleft", () => this.move(-stride)],
      ["arrowright", () => this.move(stride)],
      ["home", () => this.visit(0)],
      ["end", () => this.visit(this.trace.views.length - 1)],
      ["/", () => byId("search").focus()],
      ["n", () => this.goToMatch(event.shiftKey)],
      ["escape", () => this.closeHistory()],
      ["l", () => this.visit(this.trace.loop ?? this.position)],
    ]);
    const reaction = reactions.get(event.key.toLowerCase());
    if (reaction !== undefined && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      reaction();
    }
  }
}

/**
 * @param {string} text
 * @returns {?string[]} The keys of a pinned path, if that is what the text is.
 */
function parsedPin(text) {
  try {
    const keys = JSON.parse(text);
    return Array.isArray(keys) && keys.length > 0 ? keys.map(String) : null;
  } catch {
    return null;
  }
}

/**
 * Goes where a fragment such as `#trace=2&state=17` says, or else to the start.
 * @param {string} fragment
 * @returns {Stepper}
 */
function openAddress(fragment) {
  const address = new URLSearchParams(fragment.slice(1));
  /** @type {(name: string) => number} */
  const indexOf = (name) => Math.max(Number.parseInt(address.get(name) ?? "") || 1, 1) - 1;
  const stepper = new Stepper(Math.min(indexOf("trace"), results.counterexamples.length - 1));
  for (const keys of address.getAll("pin").map(parsedPin)) {
    if (keys !== null) {
      stepper.pane.pins.set(JSON.stringify(keys), keys);
    }
  }
  stepper.position = indexOf("state");
  stepper.draw();
  return stepper;
}

function showCounterexamples() {
  const search = /** @type {HTMLInputElement} */ (byId("search"));
  /** @type {(fragment: string) => void} */
  const open = (fragment) => {
    stepper = openAddress(fragment);
    stepper.search(search.value);
  };
  const choices = results.counterexamples.map((trace, index) => {
    const button = html("button", {}, [`${index + 1}. ${trace.property}`]);
    button.addEventListener("click", () => open(`#trace=${index + 1}`));
    return button;
  });
  byId("choices").replaceChildren(...choices);
  const isLinked = location.hash !== "";
  let stepper = openAddress(location.hash);
  if (isLinked) {
    stepper.pane.bringIntoView();
  }
  byId("previous").addEventListener("click", () => stepper.move(-1));
  byId("next").addEventListener("click", () => stepper.move(1));
  byId("nextMatch").addEventListener("click", () => stepper.goToMatch(false));
  byId("close").addEventListener("click", () => stepper.closeHistory());
  search.addEventListener("input", () => stepper.search(search.value));
  document.addEventListener("keydown", (event) => {
    if (event.target !== search) {
      stepper.press(event);
    } else if (event.key === "Enter") {
      stepper.goToMatch(event.shiftKey);
    } else if (event.key === "Escape") {
      search.blur();
    }
  });
  window.addEventListener("hashchange", () => open(location.hash));
  // On a phone the height changes with every scroll, and nothing that is drawn depends on it.
  let width = window.innerWidth;
  window.addEventListener("resize", () => {
    if (width !== window.innerWidth) {
      width = window.innerWidth;
      stepper.draw();
    }
  });
}

showSummary();
byId("choices").hidden = results.counterexamples.length < 2;
byId("trace").hidden = results.counterexamples.length === 0;
if (results.counterexamples.length > 0) {
  showCounterexamples();
}
