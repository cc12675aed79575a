// Fills the page, and steps through a counterexample.

/* global html, byId, prose, reveal, viewsOf, drawTrace, drawChart */

// How much of a file is shown on each side of an action.
const CONTEXT_LINES = 150;
const LONG_STRIDE = 10;

/** @type {Results} */
const results = JSON.parse(byId("data").textContent ?? "");
const files = new Map(
  Object.entries(results.files).map(([name, text]) => [name, text.split("\n")]),
);

/**
 * @param {Verdict} row
 * @returns {HTMLElement}
 */
function verdictItem({ property, verdict, vacuous, reason }) {
  const text = verdict === "undecided" ? "not decided" : verdict;
  const attributes = { class: vacuous ? "vacuous" : verdict, title: reason ?? "" };
  const finding = html("b", {}, [vacuous ? "holds, but see the warning" : text]);
  return html("li", attributes, [`${property}: `, finding]);
}

/**
 * @param {string} kind
 * @param {Diagnostic} diagnostic
 * @returns {HTMLElement}
 */
function diagnosticItem(kind, { message, help, location }) {
  const place = location === null ? "" : ` (${location.file}:${location.line}:${location.column})`;
  return html("p", { class: kind }, [
    html("b", {}, [`${kind}: `]),
    ...prose(message + place),
    html("br", {}),
    html("span", { class: "faint" }, prose(help ?? "")),
  ]);
}

/**
 * Puts the items under a section's heading, and hides a section that has none.
 * @param {string} id
 * @param {HTMLElement[]} items
 */
function fillSection(id, items) {
  byId(id).hidden = items.length === 0;
  byId(id).lastElementChild?.replaceChildren(...items);
}

/** @returns {string} */
function headlineWithoutTrace() {
  const { verdicts, errors } = results;
  const isSettled = errors.length === 0 && verdicts.length > 0;
  return isSettled && verdicts.every((row) => row.verdict === "holds")
    ? "Every property holds."
    : "There is no trace to show.";
}

function showSummary() {
  document.title = `${results.model} · Lasso`;
  byId("model").textContent = results.model;
  byId("headline").textContent = headlineWithoutTrace();
  byId("verdicts").replaceChildren(...results.verdicts.map(verdictItem));
  fillSection("diagnostics", [
    ...results.errors.map((error) => diagnosticItem("error", error)),
    ...results.warnings.map((warning) => diagnosticItem("warning", warning)),
  ]);
  const advice = results.advice.flatMap(({ summary, lines }) => [
    html("p", {}, prose(summary)),
    html("pre", {}, [lines.join("\n")]),
  ]);
  fillSection("advice", advice);
}

/** @param {Row[]} rows */
function showState(rows) {
  const lines = rows.map(({ name, pieces, changes }) => {
    const value = pieces.map(([text, isNew]) => (isNew ? html("mark", {}, [text]) : text));
    const notes = changes.map((change) => html("div", { class: "faint" }, [change]));
    const cells = [html("th", {}, [name]), html("td", {}, [html("div", {}, value), ...notes])];
    return html("tr", { class: changes.length > 0 ? "changed" : "" }, cells);
  });
  const table = byId("state");
  table.replaceChildren(...lines);
  const changed = lines.filter((line) => line.className === "changed");
  const last = changed.at(-1);
  if (last !== undefined && table.parentElement !== null) {
    reveal(table.parentElement, changed[0].offsetTop, last.offsetTop + last.offsetHeight);
  }
}

/**
 * One line of a file, with the parts that the places cover marked.
 * @param {string} text
 * @param {number} number
 * @param {Place[]} places
 * @returns {HTMLElement}
 */
function sourceLine(text, number, places) {
  const label = html("span", { class: "number" }, [String(number)]);
  const here = places.filter((place) => place.line <= number && number <= place.endLine);
  if (here.length === 0) {
    return html("div", {}, [label, text]);
  }
  const characters = [...text];
  const indent = text.length - text.trimStart().length;
  const starts = here.map((place) => (place.line === number ? place.column - 1 : indent));
  const ends = here.map((place) => (place.endLine === number ? place.endColumn : Infinity));
  const [start, end] = [Math.min(...starts), Math.max(...ends)];
  /** @type {(from: number, to: number) => string} */
  const part = (from, to) => characters.slice(from, to).join("");
  const marked = html("mark", {}, [part(start, end)]);
  return html("div", { class: "active" }, [label, part(0, start), marked, part(end, Infinity)]);
}

/**
 * Names the processes that are at a line.
 * @param {HTMLElement} line
 * @param {Position[]} positions
 * @returns {HTMLElement}
 */
function withProcesses(line, positions) {
  line.append(...positions.map(({ process }) => html("span", { class: "process" }, [process])));
  return line;
}

/**
 * @param {Place[]} places Those in the first one's file are shown.
 * @param {Position[]} positions
 */
function showSource(places, positions) {
  const box = byId("source");
  const focus = places.at(0) ?? positions.at(0)?.location;
  box.classList.toggle("algorithm", positions.length > 0);
  if (focus === undefined) {
    byId("file").textContent = "Source";
    box.replaceChildren(html("span", { class: "faint" }, ["No action is taken."]));
    return;
  }
  const { file, line, endLine } = focus;
  const own = places.filter((place) => place.file === file);
  const present = positions.filter(({ location }) => location.file === file);
  const wanted = [line, endLine, ...present.map(({ location }) => location.line)];
  const first = Math.max(Math.min(...wanted) - CONTEXT_LINES, 1);
  const texts = (files.get(file) ?? []).slice(first - 1, Math.max(...wanted) + CONTEXT_LINES);
  const lines = texts.map((text, index) => {
    const here = present.filter(({ location }) => location.line === first + index);
    return withProcesses(sourceLine(text, first + index, own), here);
  });
  byId("file").textContent = `${file}:${line}`;
  box.replaceChildren(...lines);
  const marked = lines.filter((element) => element.className === "active");
  const active = marked.length > 0 ? marked : lines.slice(line - first, line - first + 1);
  const last = active.at(-1);
  if (last !== undefined) {
    const margin = last.offsetHeight;
    box.scrollTop = 0;
    reveal(box, active[0].offsetTop - margin, last.offsetTop + 2 * margin);
  }
}

/** Where the reader is in one counterexample. */
class Stepper {
  /** @param {Counterexample} trace */
  constructor(trace) {
    this.trace = trace;
    this.views = viewsOf(trace);
    this.position = 0;
    /** @type {((position: number) => void)[]} */
    this.markers = [];
    byId("headline").textContent = trace.summary;
    byId("cause").replaceChildren(...this.cause());
    fillSection("fairness", trace.fairness.map((row) => this.treatment(row, true)));
    fillSection("neglected", trace.neglected.map((row) => this.treatment(row, false)));
    this.draw();
  }

  draw() {
    const goTo = this.goTo.bind(this);
    this.markers = [drawTrace(this.trace, goTo), drawChart(this.trace, goTo)];
    this.goTo(this.position);
  }

  /** @returns {(Node | string)[]} */
  cause() {
    const cause = this.trace.cause;
    if (cause === null || cause.location === null) {
      return prose(cause?.text ?? "");
    }
    const place = cause.location;
    const link = html("a", { href: "#source" }, [`${place.file}:${place.line}`]);
    link.addEventListener("click", (event) => {
      event.preventDefault();
      this.goTo(cause.state);
      showSource([place], this.views[this.position].positions);
    });
    return [...prose(cause.text), " ", link];
  }

  /**
   * @param {Treatment} row
   * @param {boolean} isGiven Whether the model has this fairness.
   * @returns {HTMLElement}
   */
  treatment({ actor, strength, state, text }, isGiven) {
    const prefix = strength === "weak" ? "WF" : "SF";
    const name = html("th", {}, [isGiven ? `${prefix} ${actor}` : actor]);
    const row = html("tr", {}, [name, html("td", {}, prose(text))]);
    if (state !== null) {
      row.className = "link";
      row.addEventListener("click", () => this.goTo(state));
    }
    return row;
  }

  /** @param {number} position */
  goTo(position) {
    const { views, loop } = this.trace;
    this.position = Math.min(Math.max(position, 0), this.views.length - 1);
    const view = this.views[this.position];
    const { action, description, location, parts, events, rows, positions } = view;
    const inLoop = this.position >= (loop ?? Infinity) ? ", in the loop" : "";
    const afterLast = loop === null ? "The failing step" : `Back to state ${loop + 1}`;
    byId("position").textContent =
      this.position < views.length
        ? `State ${this.position + 1} of ${views.length}${inLoop}`
        : afterLast;
    byId("action").textContent = description ?? action ?? "stuttering";
    byId("previous").toggleAttribute("disabled", this.position === 0);
    byId("next").toggleAttribute("disabled", loop === null && this.isAtEnd());
    showState(rows);
    const statements = [...parts, ...events.map((event) => event.location)];
    showSource(location === null ? statements : [location, ...statements], positions);
    this.markers.forEach((moveTo) => moveTo(this.position));
  }

  /** @returns {boolean} */
  isAtEnd() {
    return this.position === this.views.length - 1;
  }

  /** @param {number} steps Forwards from the end, the loop begins again. */
  move(steps) {
    const { loop } = this.trace;
    const start = steps > 0 && loop !== null && this.isAtEnd() ? loop : this.position;
    this.goTo(start + steps);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const stride = event.shiftKey ? LONG_STRIDE : 1;
    const reactions = new Map([
      ["arrowleft", () => this.move(-stride)],
      ["arrowright", () => this.move(stride)],
      ["home", () => this.goTo(0)],
      ["end", () => this.goTo(this.trace.views.length - 1)],
      ["l", () => this.goTo(this.trace.loop ?? this.position)],
    ]);
    const reaction = reactions.get(event.key.toLowerCase());
    if (reaction !== undefined && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      reaction();
    }
  }
}

/** @param {Counterexample[]} traces At least one. */
function showCounterexamples(traces) {
  let stepper = new Stepper(traces[0]);
  const choices = traces.map((trace, index) => {
    const name = `${index + 1}. ${trace.property}`;
    const button = html("button", { "aria-pressed": String(index === 0) }, [name]);
    button.addEventListener("click", () => {
      choices.forEach((other) => other.setAttribute("aria-pressed", String(other === button)));
      stepper = new Stepper(trace);
    });
    return button;
  });
  byId("choices").replaceChildren(...choices);
  byId("previous").addEventListener("click", () => stepper.move(-1));
  byId("next").addEventListener("click", () => stepper.move(1));
  document.addEventListener("keydown", (event) => stepper.press(event));
  window.addEventListener("resize", () => stepper.draw());
}

showSummary();
byId("choices").hidden = results.counterexamples.length < 2;
byId("trace").hidden = results.counterexamples.length === 0;
if (results.counterexamples.length > 0) {
  showCounterexamples(results.counterexamples);
}
