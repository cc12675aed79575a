// Draws a trace as a line for its stem and a track for its loop, with the states along them.

/* global svg, byId, shortened, viewsOf */
/* exported drawTrace */

const MARGIN = 30;
const TRACK_RADIUS = 46;
const STATE_RADIUS = 12;
const WIDEST_GAP = 170;
// Closer than these, states lose their numbers and steps lose their names.
const GAP_FOR_NUMBERS = 36;
const GAP_FOR_NAMES = 56;
const CHARACTER_WIDTH = 7.4;

/**
 * @typedef {object} Course
 * @property {string} stem The two paths.
 * @property {string} loop
 * @property {number} middle The height of the stem.
 * @property {number} stemLength
 * @property {number[]} distances How far along the paths each position is.
 */

/**
 * @param {Counterexample} trace
 * @param {number} width
 * @returns {Course}
 */
function courseOf(trace, width) {
  const steps = viewsOf(trace).length - 1;
  const stemSteps = trace.loop ?? steps;
  const loopSteps = steps - stemSteps;
  const radius = loopSteps === 0 ? 0 : TRACK_RADIUS * (loopSteps === 1 ? 0.6 : 1);
  // A track holds two steps in the width of one, and its ends need room for labels.
  const room = width - 2 * MARGIN - (loopSteps === 0 ? 0 : 2 * radius + 60);
  const gap = Math.min(WIDEST_GAP, room / Math.max(1, stemSteps + loopSteps / 2));
  const stemLength = gap * stemSteps;
  const straight = loopSteps < 2 ? 0 : (gap * loopSteps) / 2;
  const loopLength = 2 * straight + 2 * Math.PI * radius;
  const left = (width - stemLength - straight - 2 * radius) / 2;
  const middle = radius + MARGIN + 4;
  /** @type {(x: number, y: number) => string} */
  const turn = (x, y) => `a${radius},${radius} 0 0 1 ${x * radius},${y * radius}`;
  const track = [turn(1, -1), `h${straight}`, turn(0, 2), `h${-straight}`, turn(-1, -1)];
  /** @type {(_: unknown, position: number) => number} */
  const distance = (_, position) =>
    position <= stemSteps
      ? gap * position
      : stemLength + (loopLength * (position - stemSteps)) / loopSteps;
  return {
    stem: `M${left},${middle} h${stemLength}`,
    loop: loopSteps === 0 ? "" : track.join(" "),
    middle,
    stemLength,
    distances: Array.from({ length: steps + 1 }, distance),
  };
}

/**
 * A point of a path, and the direction in which the path runs there.
 * @param {SVGPathElement} path
 * @param {number} distance
 * @returns {{x: number, y: number, angle: number}}
 */
function along(path, distance) {
  const { x, y } = path.getPointAtLength(distance);
  const [behind, ahead] = [-1, 1].map((offset) => path.getPointAtLength(distance + offset));
  return { x, y, angle: Math.atan2(ahead.y - behind.y, ahead.x - behind.x) };
}

/**
 * Text on the outer side of the path, except at the ends of the track, where the room is inside.
 * @param {{x: number, y: number, angle: number}} point
 * @param {string} text
 * @returns {SVGTextElement}
 */
function labelBeside({ x, y, angle }, text) {
  const outwards = Math.abs(Math.sin(angle)) > 0.9 && text.length > 6 ? -1 : 1;
  const [outX, outY] = [outwards * Math.sin(angle), -outwards * Math.cos(angle)];
  const side = outX > 0 ? "start" : "end";
  const anchor = Math.abs(outX) < 0.4 ? "middle" : side;
  const place = { x: x + 13 * outX, y: y + 20 * outY, "text-anchor": anchor };
  return svg("text", { class: "label", ...place }, [text]);
}

/**
 * The arrow and the name of the step that leads to a position, as far as they have room.
 * @param {SVGPathElement} path
 * @param {[number, number]} stretch
 * @param {string} name
 * @param {string} kind
 * @returns {SVGElement[]}
 */
function stepMarks(path, [start, end], name, kind) {
  if (end - start < GAP_FOR_NUMBERS) {
    return [];
  }
  const point = along(path, (start + end) / 2);
  const transform = `translate(${point.x},${point.y}) rotate(${(point.angle * 180) / Math.PI})`;
  const arrow = svg("polygon", { class: kind, points: "-4,-4 5,0 -4,4", transform });
  const room = Math.floor((end - start) / CHARACTER_WIDTH) - 1;
  // Of "process: statement", the process alone says more than a stump of the statement.
  const [actor] = name.length > room ? name.split(/(?<=\]): /) : [name];
  const text = shortened(actor, room);
  return end - start < GAP_FOR_NAMES ? [arrow] : [arrow, labelBeside(point, text)];
}

/**
 * @param {Counterexample} trace
 * @param {(position: number) => void} goTo
 * @returns {(position: number) => void} Moves the marker.
 */
function drawTrace(trace, goTo) {
  const canvas = byId("drawing");
  const width = Math.max(canvas.clientWidth, 360);
  const { stem, loop, middle, stemLength, distances } = courseOf(trace, width);
  const path = svg("path", { d: `${stem} ${loop}` });
  const taken = svg("path", { class: "taken", d: `${stem} ${loop}` });
  canvas.setAttribute("viewBox", `0 0 ${width} ${2 * middle}`);
  canvas.replaceChildren(path);
  const entry = path.getPointAtLength(stemLength);
  canvas.append(svg("path", { class: "loop", d: `M${entry.x},${entry.y} ${loop}` }), taken);

  const loopStart = trace.loop ?? Infinity;
  const views = viewsOf(trace);
  for (let position = 1; position < views.length; position++) {
    const name = views[position].action ?? "stuttering";
    const kind = position > loopStart ? "loop" : "";
    canvas.append(...stepMarks(path, [distances[position - 1], distances[position]], name, kind));
  }
  const gaps = distances.slice(1).map((distance, position) => distance - distances[position]);
  const gap = gaps.reduce((least, next) => Math.min(least, next), Infinity);
  const hasNumbers = gap >= GAP_FOR_NUMBERS;
  // Of states that would overlap, only round numbers are drawn.
  const stride = hasNumbers ? 1 : roundStride(14 / gap);
  const labelStride = stride * 5;
  const landmarks = [0, trace.loop ?? 0, trace.cause?.state ?? 0];
  trace.views.forEach((_, position) => {
    const isBlamed = position === trace.cause?.state;
    const isLandmark = landmarks.includes(position);
    /** @type {(other: number) => boolean} */
    const isNear = (other) => Math.abs(distances[other] - distances[position]) < 2 * STATE_RADIUS;
    if (!isLandmark && ((position + 1) % stride !== 0 || landmarks.some(isNear))) {
      return;
    }
    const point = along(path, distances[position]);
    const isLarge = hasNumbers || isLandmark;
    const kinds = [position >= loopStart && "loop", isBlamed && "blamed", !isLarge && "dot"];
    const state = stateMark(point, isLarge ? position : null, kinds.filter(Boolean).join(" "));
    state.addEventListener("click", () => goTo(position));
    canvas.insertBefore(state, isLarge ? null : taken);
    if (!isLarge && (position + 1) % labelStride === 0) {
      canvas.append(labelBeside(point, String(position + 1)));
    }
  });

  const marker = canvas.appendChild(svg("g", { class: "here" }));
  return (position) => {
    const start = distances[Math.max(position - 1, 0)];
    taken.setAttribute("stroke-dasharray", `0 ${start} ${distances[position] - start} 1e6`);
    const state = position < trace.views.length ? position : (trace.loop ?? position);
    marker.replaceChildren(stateMark(along(path, distances[position]), state, ""));
  };
}

/**
 * The least of 1, 2, 5, 10, 20 and so on that is at least as large.
 * @param {number} least
 * @returns {number}
 */
function roundStride(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
}

/**
 * @param {{x: number, y: number}} point
 * @param {?number} position A state without one is only a dot.
 * @param {string} kind
 * @returns {SVGGElement}
 */
function stateMark({ x, y }, position, kind) {
  if (position === null) {
    return svg("g", {}, [svg("circle", { class: kind, cx: x, cy: y, r: 3.5 })]);
  }
  const number = String(position + 1);
  const radius = STATE_RADIUS + 3 * Math.max(number.length - 2, 0);
  return svg("g", {}, [
    svg("circle", { class: kind, cx: x, cy: y, r: radius }),
    svg("text", { x, y, "text-anchor": "middle" }, [number]),
  ]);
}
