// What the mouse does on the map.

import { canvas, hold, metres, toMap, zoom } from "./camera.js";
import { area, bearing, contains, distance, edges, rounded, snapped, tidy } from "./geometry.js";
import { ZONE_KINDS, freeName } from "./site.js";
import { changed, commit, select, selectedPlace, selectedZone, state } from "./state.js";
import { handles } from "./tools.js";

/** @import { Point } from "./geometry.js" */
/** @import { ZoneKind } from "./site.js" */
/** @import { Handle } from "./tools.js" */
/** @typedef {{move?: (to: Point, event: PointerEvent) => void, end?: (at: Point, wasDragged: boolean) => void}} Drag */

/** The pixels within which a click hits something, and past which it is a drag. */
const [REACH, SLACK] = [10, 4];

/** @param {MouseEvent} event */
const pixelOf = (event) => [event.offsetX, event.offsetY];

/** @param {Point} point */
const handleAt = (point) => handles().find((handle) => distance(handle.at, point) < metres(REACH));

/** @param {Point} point */
function placeAt(point) {
  const distances = state.site.places.map((place) => distance(place.at, point));
  const least = Math.min(...distances);
  return least < metres(REACH + 2) ? distances.indexOf(least) : -1;
}

/** The smallest, since a larger one can be clicked elsewhere. @param {Point} point */
function zoneAt(point) {
  const areas = state.site.zones.map((zone) => (contains(zone.polygon, point) ? area(zone.polygon) : Infinity));
  const least = Math.min(...areas);
  return least < Infinity ? areas.indexOf(least) : -1;
}

/** Puts an end of the route on a place, or else on the floor. @param {number} index @param {Point} point */
function aim(index, point) {
  const old = state.trip[index];
  state.trip[index] = state.site.places[placeAt(point)]?.name ?? [
    ...tidy(point),
    ...(Array.isArray(old) ? old.slice(2) : []),
  ];
}

/** @param {Point} grabbed @returns {Drag} */
const pan = (grabbed) => ({ move: (_, event) => hold(grabbed, pixelOf(event)) });

/** @param {Handle} handle @returns {Drag} */
function dragHandle({ kind, index, at, from = at }) {
  const [place, zone] = [selectedPlace(), selectedZone()];
  const corners = zone?.polygon ?? [];
  return {
    move(to, event) {
      const angle = snapped(bearing(from, to), event.shiftKey);
      if (kind === "end") aim(index, to);
      if (kind === "end yaw") state.trip[index] = [from[0], from[1], angle];
      if (kind === "yaw" && place) place.at[2] = angle;
      if (kind === "heading" && zone) zone.heading = angle;
      if (kind === "corner" && zone) zone.polygon = corners.with(index, tidy(to));
      if (kind === "edge" && zone) zone.polygon = corners.toSpliced(index + 1, 0, tidy(to));
    },
  };
}

/** @param {Point[]} points @param {Point} grabbed @param {(moved: Point[]) => void} take @returns {Drag} */
function dragWhole(points, grabbed, take) {
  return {
    move(to) {
      const [dx, dy] = tidy([to[0] - grabbed[0], to[1] - grabbed[1]]);
      take(points.map(([x, y, ...yaw]) => [rounded(x + dx, 3), rounded(y + dy, 3), ...yaw]));
    },
  };
}

/** @param {number} index @param {Point} point */
function dragPlace(index, point) {
  const place = state.site.places[index];
  select({ kind: "places", index });
  return dragWhole([place.at], point, ([at]) => (place.at = at));
}

/** A zone moves only once it is selected, so that a map full of zones can still be panned. @param {Point} point @returns {Drag} */
function pressToSelect(point) {
  if (placeAt(point) >= 0) return dragPlace(placeAt(point), point);
  const [zone, index] = [selectedZone(), zoneAt(point)];
  const drag =
    zone && contains(zone.polygon, point)
      ? dragWhole(zone.polygon, point, (moved) => (zone.polygon = moved))
      : pan(point);
  return { ...drag, end: (_, wasDragged) => wasDragged || select(index < 0 ? null : { kind: "zones", index }) };
}

/** @param {Point} point @returns {Drag} */
function pressToPlace(point) {
  if (placeAt(point) >= 0) return dragPlace(placeAt(point), point);
  const { places } = state.site;
  const place = {
    name: freeName(
      "place_",
      places.map(({ name }) => name),
    ),
    at: tidy(point),
  };
  select({ kind: "places", index: places.push(place) - 1 });
  return { move: (to, event) => (place.at[2] = snapped(bearing(point, to), event.shiftKey)) };
}

/** @param {Point[]} polygon @param {number} heading */
function addZone(polygon, heading) {
  const [kind, { zones }] = [/** @type {ZoneKind} */ (state.tool), state.site];
  const name = freeName(
    `${ZONE_KINDS[kind].title.toLowerCase()} `,
    zones.map((zone) => zone.name),
  );
  const rule = kind === "one_way" ? { heading: snapped(heading, true) } : ZONE_KINDS[kind].defaults;
  Object.assign(state, { tool: "select", sketch: [] });
  select({ kind: "zones", index: zones.push({ name, kind, ...rule, polygon }) - 1 });
  commit();
}

/** Traffic follows the first of the longest edges, as that was drawn. */
export function finishSketch() {
  const sides = edges(state.sketch);
  if (!(state.tool in ZONE_KINDS) || sides.length < 3) return;
  const longest = Math.max(...sides.map((side) => distance(...side)));
  addZone(state.sketch, bearing(...(sides.find((side) => distance(...side) > 0.8 * longest) ?? sides[0])));
}

/** @param {Point} point @returns {Drag} */
function pressToDraw(point) {
  const corners = state.sketch;
  const [x0, y0] = tidy(point);
  const isRectangle = corners.length === 0;
  return {
    move(to) {
      const [x1, y1] = tidy(to);
      if (isRectangle)
        state.sketch = [
          [x0, y0],
          [x1, y0],
          [x1, y1],
          [x0, y1],
        ];
    },
    end(at, wasDragged) {
      const [dx, dy] = [at[0] - x0, at[1] - y0];
      const isOn = (/** @type {Point | undefined} */ corner) => corner && distance(corner, at) < metres(REACH);
      if (wasDragged && isRectangle && Math.min(Math.abs(dx), Math.abs(dy)) > metres(SLACK)) {
        addZone(state.sketch, Math.abs(dx) > Math.abs(dy) ? Math.atan2(0, dx) : Math.atan2(dy, 0));
      } else if (isOn(corners[0]) || isOn(corners.at(-1))) {
        finishSketch();
      } else {
        state.sketch = wasDragged && isRectangle ? [] : [...corners, tidy(at)];
      }
    },
  };
}

/** @param {Point} point @returns {Drag} */
function pressToRoute(point) {
  const isStart = !state.isAiming;
  if (isStart) {
    state.trip = [null, null];
    aim(0, point);
  }
  aim(1, point);
  state.isAiming = true;
  return { end: (_, wasDragged) => (state.isAiming = isStart && !wasDragged) };
}

/** @param {PointerEvent} event @returns {Drag} */
function press(event) {
  const point = toMap(pixelOf(event));
  const handle = handleAt(point);
  if (event.button !== 0) return pan(point);
  if (handle) return dragHandle(handle);
  if (state.tool === "select") return pressToSelect(point);
  if (state.tool === "place") return pressToPlace(point);
  if (state.tool === "route") return pressToRoute(point);
  if (state.tool !== "ruler") return pressToDraw(point);
  state.sketch = [];
  return { move: (to) => (state.sketch = [point, to]) };
}

export function listenToPointer() {
  /** @type {(Drag & {began: Point, wasDragged: boolean}) | null} */
  let drag = null;
  canvas.onpointerdown = (event) => {
    // This ends what was being typed, while that still belongs to the old selection.
    canvas.focus();
    canvas.setPointerCapture(event.pointerId);
    drag ??= { ...press(event), began: pixelOf(event), wasDragged: false };
    changed();
  };
  canvas.onpointermove = (event) => {
    const point = toMap(pixelOf(event));
    if (drag) drag.wasDragged ||= distance(drag.began, pixelOf(event)) > SLACK;
    if (drag?.wasDragged) drag.move?.(point, event);
    if (state.isAiming) aim(1, point);
    const canGrab = handleAt(point) || (placeAt(point) >= 0 && ["select", "place"].includes(state.tool));
    canvas.style.cursor = canGrab ? "move" : state.tool === "select" ? "grab" : "crosshair";
    state.cursor = point;
    changed();
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    drag?.end?.(toMap(pixelOf(event)), drag.wasDragged);
    drag = null;
    commit();
  };
  canvas.ondblclick = (event) => {
    const [handle, zone] = [handleAt(toMap(pixelOf(event))), selectedZone()];
    // The double click that ends a new zone lies on its last corner.
    if (handle?.kind !== "corner" || !zone || zone.polygon.length <= 3 || wasDrawing) return;
    zone.polygon.splice(handle.index, 1);
    commit();
  };
  let wasDrawing = false;
  canvas.onmousedown = (event) => {
    if (event.detail === 1) wasDrawing = state.tool !== "select";
  };
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : 30 * event.deltaY;
    zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), pixelOf(event));
  };
}
