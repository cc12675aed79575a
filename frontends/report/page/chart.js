// A message sequence chart: a column for each process, and a row for each statement.

/* global svg, byId, shortened, reveal, viewsOf */
/* exported drawChart */

const ROW_HEIGHT = 22;
const NARROWEST_COLUMN = 200;
const GUTTER = 80;
// In a narrower box, the columns are close together and all labels stand on their right.
const COMPACT_WIDTH = 640;
const COMPACT_COLUMN = 104;
const COMPACT_GUTTER = 44;
// Of a very long step, this many statements are shown at each end, and all that pass messages.
const STATEMENTS_AT_EACH_END = 100;

/** @typedef {{position: number, event: Statement, x: number, y: number}} Mark */

/**
 * One row says how many statements of a very long step are left out.
 * @param {Statement[]} events
 * @returns {Statement[]}
 */
function abridged(events) {
  const middle = events.slice(STATEMENTS_AT_EACH_END, -STATEMENTS_AT_EACH_END);
  const plain = middle.filter((event) => event.transfer === null);
  if (plain.length < 2) {
    return events;
  }
  const hidden = new Set(plain.slice(1));
  const note = { ...plain[0], statement: `(${plain.length} more statements)` };
  return events.filter((it) => !hidden.has(it)).map((it) => (it === plain[0] ? note : it));
}

/**
 * Pairs each receive with the oldest send of that message that is still in the channel. A send
 * that stays there is paired with nothing, even if it has been copied.
 * @param {Mark[]} marks
 * @returns {[Mark, ?Mark][]}
 */
function deliveries(marks) {
  /** @type {[Mark, ?Mark][]} */
  const pairs = [];
  /** @type {Map<string, Mark[]>} */
  const waiting = new Map();
  for (const mark of marks) {
    const transfer = mark.event.transfer;
    if (transfer === null) {
      continue;
    }
    const key = JSON.stringify([transfer.channel, transfer.message]);
    const queue = waiting.get(key) ?? [];
    waiting.set(key, queue);
    if (transfer.isSend) {
      queue.push(mark);
      continue;
    }
    const send = transfer.isCopy ? queue.at(0) : queue.shift();
    if (send !== undefined) {
      pairs.push([send, mark]);
    }
  }
  [...waiting.values()].flat().forEach((send) => pairs.push([send, null]));
  return pairs;
}

/**
 * @param {Mark} send
 * @param {?Mark} receive
 * @returns {SVGPathElement}
 */
function messageArrow({ x, y }, receive) {
  if (receive === null) {
    return svg("path", { class: "message unread", d: `M${x},${y} l-40,10` });
  }
  const end = receive.x + (receive.x > x ? -5 : 5);
  const way =
    receive.x === x ? `C${x - 40},${y} ${x - 40},${receive.y} ${x - 5}` : `L${end}`;
  const kind = receive.event.transfer?.isCopy ? "message copied" : "message";
  return svg("path", { class: kind, d: `M${x},${y} ${way},${receive.y}` });
}

/**
 * @param {Transfer} transfer
 * @returns {string}
 */
function transferText({ isSend, isCopy, channel, message }) {
  return isCopy ? `${channel}?<${message}>` : `${channel}${isSend ? "!" : "?"}${message}`;
}

/**
 * @param {Mark} mark
 * @param {number} room
 * @param {boolean} isOnTheLeft
 * @returns {SVGElement[]}
 */
function statementMarks({ event: { statement, transfer }, x, y }, room, isOnTheLeft) {
  const text = transfer === null ? statement : transferText(transfer);
  const kind = transfer === null ? "label" : "label payload";
  const [offset, anchor] = isOnTheLeft ? [-10, "end"] : [10, "start"];
  const place = { x: x + offset, y, "text-anchor": anchor };
  return [
    svg("circle", { cx: x, cy: y, r: 3 }),
    svg("text", { class: kind, ...place }, [shortened(text, Math.floor(room / 7.4))]),
  ];
}

/**
 * @param {Counterexample} trace
 * @param {(position: number) => void} goTo
 * @returns {(position: number) => void} Moves the highlight.
 */
function drawChart(trace, goTo) {
  const steps = viewsOf(trace).map(({ events }) => abridged(events));
  const processes = [...new Set(steps.flat().map((event) => event.process))];
  byId("messages").hidden = processes.length === 0;
  const box = byId("chart");
  const isCompact = box.clientWidth < COMPACT_WIDTH;
  const [gutter, spare] = isCompact ? [COMPACT_GUTTER, 0] : [GUTTER, 1];
  const share = (box.clientWidth - gutter - 20 * spare) / (processes.length + spare);
  const column = Math.max(isCompact ? COMPACT_COLUMN : NARROWEST_COLUMN, share);
  const width = gutter + column * (processes.length + spare);
  /** @type {(process: string) => number} */
  const columnOf = (process) => gutter + column * (processes.indexOf(process) + spare);

  /** @type {Mark[]} */
  const marks = [];
  const chart = svg("svg", { width });
  const bands = steps.map((events, position) => {
    const top = marks.length * ROW_HEIGHT;
    events.forEach((event, index) => {
      const y = top + (index + 0.5) * ROW_HEIGHT;
      marks.push({ position, event, x: columnOf(event.process), y });
    });
    const band = svg("rect", { x: 0, y: top, width, height: events.length * ROW_HEIGHT });
    band.addEventListener("click", () => goTo(position));
    chart.append(band);
    if (events.length > 0) {
      const state = position < trace.views.length ? position : (trace.loop ?? position);
      const place = { class: "label", x: 4, y: top + ROW_HEIGHT / 2 };
      chart.append(svg("text", place, [String(state + 1)]));
    }
    if (position - 1 === trace.loop) {
      chart.append(svg("line", { class: "cycle", x1: 0, x2: width, y1: top, y2: top }));
      const place = isCompact ? { x: 4, y: top } : { x: 40, y: top + 11 };
      chart.append(svg("text", { class: "label payload", ...place }, ["loop"]));
    }
    return { band, top, bottom: marks.length * ROW_HEIGHT };
  });

  const height = (marks.length + 0.5) * ROW_HEIGHT;
  chart.setAttribute("height", String(height));
  const head = { id: "head", orient: "auto", refX: 6, refY: 3, markerWidth: 7, markerHeight: 6 };
  chart.append(svg("marker", head, [svg("polygon", { points: "0,0 7,3 0,6" })]));
  for (const x of processes.map(columnOf)) {
    chart.append(svg("line", { x1: x, x2: x, y1: 0, y2: height }));
  }
  // A label goes to the side that its arrow leaves free.
  /** @type {Set<Mark>} */
  const onTheLeft = new Set();
  deliveries(marks).forEach(([send, receive]) => {
    chart.append(messageArrow(send, receive));
    if (receive !== null && receive.x !== send.x && !isCompact) {
      onTheLeft.add(receive.x < send.x ? receive : send);
    }
  });
  marks.forEach((mark) => chart.append(...statementMarks(mark, column - 16, onTheLeft.has(mark))));
  const heading = { y: ROW_HEIGHT / 2, "text-anchor": isCompact ? "start" : "middle" };
  const room = Math.floor(column / 7.4);
  const names = processes.map((process) =>
    svg("text", { x: columnOf(process), ...heading }, [shortened(process, room)]),
  );
  box.replaceChildren(svg("svg", { class: "names", width, height: ROW_HEIGHT + 4 }, names), chart);

  return (position) => {
    box.querySelector(".current")?.classList.remove("current");
    const { band, top, bottom } = bands[position];
    band.classList.add("current");
    reveal(box, top, bottom + 2 * ROW_HEIGHT);
    const x = marks.find((mark) => mark.position === position)?.x ?? gutter;
    if (x < box.scrollLeft + gutter || x + column > box.scrollLeft + box.clientWidth) {
      box.scrollLeft = x - (box.clientWidth - column) / 2;
    }
  };
}
