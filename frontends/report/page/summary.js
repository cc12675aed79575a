// All of the page that is about the run as a whole.

/* global html, byId, prose, results */
/* exported showSummary, fillSection */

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
  if (errors.length > 0 || verdicts.length === 0) {
    return "There is no trace to show.";
  }
  if (verdicts.some((row) => row.verdict === "violated")) {
    return "A property is violated.";
  }
  return verdicts.every((row) => row.verdict === "holds")
    ? "Every property holds."
    : "No violation was found, but not everything is decided.";
}

/**
 * @param {Search} search
 * @returns {string}
 */
function extentOf({ name, generated, distinct, queued, depth }) {
  const [found, all, waiting] = [distinct, generated, queued].map((it) => it.toLocaleString("en"));
  const subject = name === "all" ? "The search" : `The search for ${name}`;
  const rest = queued === 0 ? "None was left to explore" : `${waiting} were left unexplored`;
  const figures = `${found} distinct states among ${all} generated`;
  return `${subject} found ${figures}, to depth ${depth}. ${rest}.`;
}

/** @returns {HTMLElement[]} */
function scopeItems() {
  const reasons = results.verdicts.filter(({ reason }) => reason !== null);
  const sentences = [
    ...results.searches.map(extentOf),
    ...results.notes,
    ...reasons.map(({ property, reason }) => `\`${property}\` is not decided: ${reason}.`),
  ];
  const settings = results.settings.flatMap(([name, text]) => [
    html("p", { class: "faint" }, [name]),
    html("pre", {}, [text.trim()]),
  ]);
  return [...sentences.map((sentence) => html("p", {}, prose(sentence))), ...settings];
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
  fillSection("scope", scopeItems());
}
