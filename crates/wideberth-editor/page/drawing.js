// Draws the map and all that is on it.

import { drawBackdrop } from "./backdrop.js";
import { camera, canvas, metres, toScreen } from "./camera.js";
import { ahead, between, bounds, distance, middle, placed } from "./geometry.js";
import { currentPreview } from "./preview.js";
import { ZONE_KINDS, positionOf } from "./site.js";
import { allProblems, selectedPlace, selectedZone, state } from "./state.js";
import { TOOLS, handles } from "./tools.js";

/** @import { Point } from "./geometry.js" */
/** @import { Place, Zone } from "./site.js" */
/** @import { Facts } from "./state.js" */

const [INK, BLUE, GREEN, RED, ORANGE, PURPLE] = ["#1f2530", "#1565d8", "#148c46", "#d62828", "#e87d0a", "#8a3ab0"];
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** The labels of this frame. One of a higher rank is drawn first, and the others make way. */
let labels = /** @type {{text: string, at: Point, colour: string, rank: number, gap: number}[]} */ ([]);

/** @param {Point[]} points */
function line(points, isClosed = false, path = new Path2D()) {
  points.map(toScreen).forEach(([x, y], index) => (index === 0 ? path.moveTo(x, y) : path.lineTo(x, y)));
  if (isClosed) path.closePath();
  return path;
}

/** @param {Point} centre @param {number} pixels */
function circle(centre, pixels) {
  const [path, [x, y]] = [new Path2D(), toScreen(centre)];
  path.arc(x, y, pixels, 0, 2 * Math.PI);
  return path;
}

/** @param {Path2D} path @param {{fill?: string, stroke?: string, width?: number, dashes?: number[]}} style */
function paint(path, { fill, stroke, width = 1.5, dashes = [] }) {
  Object.assign(pen, { fillStyle: fill, strokeStyle: stroke, lineWidth: width, lineJoin: "round", lineCap: "round" });
  pen.setLineDash(dashes);
  if (fill) pen.fill(path);
  if (stroke) pen.stroke(path);
}

/** @param {Point} tail @param {number} angle @param {number} pixels */
function arrow(tail, angle, pixels, path = new Path2D()) {
  const tip = ahead(tail, angle, metres(pixels));
  const [left, right] = [2.6, -2.6].map((turn) => ahead(tip, angle + turn, metres(7)));
  return line([left, tip, right], false, line([tail, tip], false, path));
}

/** @param {Facts} facts @param {Point} pose */
function body({ outline, radius }, pose) {
  if (outline && pose.length > 2)
    return line(
      outline.map((corner) => placed(corner, pose)),
      true,
    );
  return circle(pose, outline ? 0 : radius * camera.pixelsPerMetre);
}

/** @param {Zone} zone @param {number} heading */
function drawArrows(zone, heading) {
  const [low, high] = bounds(zone.polygon);
  const arrows = new Path2D();
  const [xs, ys] = [0, 1].map((axis) => {
    const count = Math.min(Math.max(Math.round((high[axis] - low[axis]) / metres(44)), 1 + axis), 40);
    return Array.from({ length: count }, (_, index) => low[axis] + ((index + 0.5) / count) * (high[axis] - low[axis]));
  });
  for (const x of xs) for (const y of ys) arrow(ahead([x, y], heading, -metres(9)), heading, 18, arrows);
  pen.save();
  pen.clip(line(zone.polygon, true));
  paint(arrows, { stroke: ZONE_KINDS.one_way.colour });
  pen.restore();
}

/** @param {Zone} zone */
function drawZone(zone) {
  const [{ colour }, isSelected] = [ZONE_KINDS[zone.kind], zone === selectedZone()];
  paint(line(zone.polygon, true), {
    fill: colour + (isSelected ? "38" : "20"),
    stroke: colour,
    width: isSelected ? 2.5 : 1.5,
  });
  if (zone.heading !== undefined) drawArrows(zone, zone.heading);
  const rule = zone.speed ? `, ${zone.speed} m/s` : zone.cost ? `, cost ${zone.cost}` : "";
  labels.push({ text: zone.name + rule, at: middle(zone.polygon), colour, rank: isSelected ? 4 : 1, gap: 0 });
}

/** @param {Facts} facts @param {Place} place */
function drawPlace(facts, place) {
  const { name, at, approach, backwards, parking } = place;
  const isAtFault = state.problems.site.some((problem) => problem.kind === "place" && problem.name === name);
  const colour = isAtFault ? RED : place === selectedPlace() ? BLUE : INK;
  paint(body(facts, at), { fill: `${colour}18`, stroke: `${colour}90`, width: 1 });
  if (approach)
    paint(line([at, ahead(at, at[2], backwards ? approach : -approach)]), { stroke: colour, width: 2, dashes: [1, 5] });
  if (at.length > 2) paint(arrow(at, at[2], 17), { stroke: colour, width: 2 });
  paint(circle(at, 5), { fill: parking ? "white" : colour, stroke: parking ? colour : "white", width: 2 });
  labels.push({ text: name, at, colour, rank: place === selectedPlace() ? 4 : 2, gap: 12 });
}

/** @param {Facts} facts @param {Point[]} poses */
function drawSweep({ outline, radius }, poses) {
  if (!outline) return paint(line(poses), { stroke: `${BLUE}38`, width: 2 * radius * camera.pixelsPerMetre });
  // One path, so that the overlaps are no darker than the rest.
  const swept = new Path2D();
  for (const pose of poses)
    line(
      outline.map((corner) => placed(corner, pose)),
      true,
      swept,
    );
  paint(swept, { fill: `${BLUE}38` });
}

/** @param {Facts} facts */
function drawRoute(facts) {
  const { path, at } = state.route ?? {};
  if (path) {
    drawSweep(facts, path);
    paint(line(path), { stroke: BLUE, width: 2.5 });
  }
  state.trip.forEach((end, index) => {
    const [position, colour] = [positionOf(state.site, end), [GREEN, PURPLE][index]];
    if (!position) return;
    paint(body(facts, path?.at(-index) ?? position), { stroke: colour, width: 2 });
    paint(circle(position, 6), { fill: colour, stroke: "white", width: 2 });
    if (Array.isArray(end)) labels.push({ text: ["start", "goal"][index], at: position, colour, rank: 3, gap: 12 });
  });
  if (at) paint(circle(at, 18), { stroke: RED, width: 3 });
}

function drawFindings() {
  for (const [passages, colour] of /** @type {const} */ ([
    [state.passages.tight, ORANGE],
    [state.passages.too_narrow, PURPLE],
  ])) {
    for (const { at, width } of passages) {
      paint(circle(at, 3.5), { fill: colour });
      if (camera.pixelsPerMetre > 25) labels.push({ text: `${width.toFixed(2)} m`, at, colour, rank: 0, gap: 8 });
    }
  }
  for (const { at } of allProblems()) if (at) paint(circle(at, 12), { stroke: RED, width: 2, dashes: [4, 4] });
  if (state.highlight) paint(circle(state.highlight, 26), { stroke: RED, width: 4 });
}

function drawSketch() {
  const { sketch, tool, cursor } = state;
  const { colour } = TOOLS[tool];
  if (sketch.length === 0) return;
  if (tool === "ruler") {
    paint(line(sketch), { stroke: colour, width: 2, dashes: [6, 4] });
    const [from, to] = sketch;
    labels.push({ text: `${distance(from, to).toFixed(2)} m`, at: between(from, to), colour, rank: 5, gap: 8 });
  } else {
    const corners = cursor && distance(cursor, sketch[2] ?? sketch[0]) > metres(2) ? [...sketch, cursor] : sketch;
    paint(line(corners, true), { fill: `${colour}20`, stroke: colour, dashes: [6, 4] });
  }
  for (const corner of sketch) paint(circle(corner, 4), { fill: "white", stroke: colour });
}

function drawPreview() {
  const [preview, lines] = [currentPreview(), new Path2D()];
  for (const points of preview?.lines ?? []) {
    line(points, false, lines);
    if (!preview?.is_a_graph) continue;
    const [from, to] = points;
    paint(circle(from, 2.5), { fill: GREEN });
    if (distance(from, to) > metres(24))
      arrow(between(from, to), Math.atan2(to[1] - from[1], to[0] - from[0]), 10, lines);
  }
  paint(lines, { stroke: GREEN });
}

function drawHandles() {
  for (const { kind, at, from } of handles().filter((handle) => handle.kind !== "end")) {
    if (from) paint(line([from, at]), { stroke: BLUE, width: 1, dashes: [3, 3] });
    paint(circle(at, kind === "edge" ? 3 : 5.5), { fill: kind === "edge" ? BLUE : "white", stroke: BLUE, width: 2 });
  }
}

/** Each takes the first free spot around its point, and is left out if there is none. */
function drawLabels() {
  const HEIGHT = 15;
  /** @type {number[][]} */
  const taken = [];
  Object.assign(pen, {
    font: "600 12px system-ui, sans-serif",
    textBaseline: "top",
    lineWidth: 3.5,
    strokeStyle: "white",
  });
  pen.setLineDash([]);
  for (const { text, at, colour, gap } of labels.sort((a, b) => b.rank - a.rank)) {
    const [[x, y], { width }] = [toScreen(at), pen.measureText(text)];
    const spots = [
      [x - width / 2, gap ? y + gap : y - HEIGHT / 2],
      [x - width / 2, y - gap - HEIGHT],
      [x + gap, y - HEIGHT / 2],
      [x - gap - width, y - HEIGHT / 2],
    ];
    const spot = spots.find(([left, top]) =>
      taken.every(([x0, y0, x1]) => left > x1 + 3 || left + width < x0 - 3 || Math.abs(top - y0) >= HEIGHT),
    );
    if (!spot) continue;
    taken.push([...spot, spot[0] + width]);
    pen.fillStyle = colour;
    pen.strokeText(text, spot[0], spot[1]);
    pen.fillText(text, spot[0], spot[1]);
  }
}

export function draw() {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, canvas.clientWidth, canvas.clientHeight);
  const { facts, site } = state;
  if (!facts) return;
  labels = [];
  drawBackdrop(pen, facts);
  site.zones.forEach(drawZone);
  drawPreview();
  site.places.forEach((place) => drawPlace(facts, place));
  drawRoute(facts);
  drawFindings();
  drawSketch();
  drawLabels();
  drawHandles();
}
