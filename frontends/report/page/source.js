// Shows the text of a step, and where each process is.

/* global html, byId, reveal, results */
/* exported showSource */

// How much of a file is shown on each side of an action.
const CONTEXT_LINES = 150;

const files = new Map(
  Object.entries(results.files).map(([name, text]) => [name, text.split("\n")]),
);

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
  if (focus === undefined) {
    byId("file").textContent = "Source";
    box.replaceChildren(html("span", { class: "faint" }, ["No action is taken."]));
    return;
  }
  const { file, line } = focus;
  const own = places.filter((place) => place.file === file);
  const present = positions.filter(({ location }) => location.file === file);
  const shown = [...own, ...present.map(({ location }) => location)];
  const wanted = [...new Set(shown.flatMap((place) => [place.line, place.endLine]))];
  const first = Math.max(Math.min(...wanted) - CONTEXT_LINES, 1);
  const texts = (files.get(file) ?? []).slice(first - 1, Math.max(...wanted) + CONTEXT_LINES);
  const lines = texts.map((text, index) => {
    const here = present.filter(({ location }) => location.line === first + index);
    return withProcesses(sourceLine(text, first + index, own), here);
  });
  byId("file").textContent = `${file}:${line}`;
  box.replaceChildren(...lines);
  // A step may run in several places. As many are shown as fit, from the first on.
  /** @type {(place: Place) => number[]} */
  const extent = (place) => {
    const [top, bottom] = [lines.at(place.line - first), lines.at(place.endLine - first)];
    return top && bottom ? [top.offsetTop, bottom.offsetTop + bottom.offsetHeight] : [];
  };
  const stretch = own.map(extent).reduce((known, more) => {
    const both = [Math.min(...known, ...more), Math.max(...known, ...more)];
    return both[1] - both[0] <= box.clientHeight ? both : known;
  }, extent(focus));
  box.scrollTo(0, 0);
  if (stretch.length > 0) {
    reveal(box, stretch[0] - lines[0].offsetHeight, stretch[1]);
  }
}
