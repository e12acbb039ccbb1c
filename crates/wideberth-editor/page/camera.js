// Which part of the map is shown. Screen positions are CSS pixels from the canvas's top left.

import { byId } from "./dom.js";
import { between, bounds } from "./geometry.js";
import { changed } from "./state.js";

/** @import { Point } from "./geometry.js" */

export const canvas = /** @type {HTMLCanvasElement} */ (byId("map"));
export const camera = { centre: [0, 0], pixelsPerMetre: 20 };

/** @param {number} scale */
const limited = (scale) => Math.min(Math.max(scale, 0.05), 2000);

/** @param {Point} point */
export function toScreen([x, y]) {
  const { centre, pixelsPerMetre } = camera;
  return [
    canvas.clientWidth / 2 + (x - centre[0]) * pixelsPerMetre,
    canvas.clientHeight / 2 - (y - centre[1]) * pixelsPerMetre,
  ];
}

/** @param {Point} pixel */
export function toMap([x, y]) {
  const { centre, pixelsPerMetre } = camera;
  return [
    centre[0] + (x - canvas.clientWidth / 2) / pixelsPerMetre,
    centre[1] - (y - canvas.clientHeight / 2) / pixelsPerMetre,
  ];
}

/** The metres that so many pixels cover. @param {number} pixels */
export const metres = (pixels) => pixels / camera.pixelsPerMetre;

/** Moves the map so that `point` lies under `pixel`. @param {Point} point @param {Point} pixel */
export function hold(point, pixel) {
  const now = toMap(pixel);
  camera.centre = [0, 1].map((axis) => camera.centre[axis] + point[axis] - now[axis]);
  changed();
}

/** @param {number} factor @param {Point} pixel It stays where it is. */
export function zoom(factor, pixel = toScreen(camera.centre)) {
  const point = toMap(pixel);
  camera.pixelsPerMetre = limited(camera.pixelsPerMetre * factor);
  hold(point, pixel);
}

/** @param {Point[]} points */
export function frame(points) {
  const [low, high] = bounds(points);
  const fitting = Math.min(canvas.clientWidth / (high[0] - low[0]), canvas.clientHeight / (high[1] - low[1]));
  Object.assign(camera, { centre: between(low, high), pixelsPerMetre: limited(0.88 * fitting) });
  changed();
}

/** Goes to a point, near enough to see a robot there. @param {Point} point */
export function goTo(point) {
  Object.assign(camera, { centre: point.slice(0, 2), pixelsPerMetre: Math.max(camera.pixelsPerMetre, 40) });
  changed();
}

/** A round number of metres that covers from 40 to 100 pixels. */
export function roundLength() {
  const power = 10 ** Math.floor(Math.log10(metres(100)));
  return power * ([5, 2].find((step) => step * power <= metres(100)) ?? 1);
}
