/** @typedef {number[]} Point x and y, and perhaps a yaw. */

/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.hypot(b[0] - a[0], b[1] - a[1]);

/** @param {Point} from @param {Point} to */
export const bearing = (from, to) => Math.atan2(to[1] - from[1], to[0] - from[0]);

/** @param {Point} from @param {number} angle @param {number} length */
export const ahead = (from, angle, length) => [from[0] + length * Math.cos(angle), from[1] + length * Math.sin(angle)];

/** @param {Point} a @param {Point} b */
export const between = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

/** @param {number} value @param {number} decimals */
export const rounded = (value, decimals) => Number(value.toFixed(decimals)) + 0;

/** To a centimetre. @param {Point} point */
export const tidy = (point) => [rounded(point[0], 2), rounded(point[1], 2)];

/** @param {number} angle */
export const toDegrees = (angle) => rounded((angle * 180) / Math.PI, 1);

/** @param {number} degrees */
export function toRadians(degrees) {
  const angle = (degrees * Math.PI) / 180;
  return rounded(Math.atan2(Math.sin(angle), Math.cos(angle)), 4);
}

/** To five degrees, or to one if `isFine`. @param {number} angle @param {boolean} isFine */
export function snapped(angle, isFine) {
  const step = isFine ? 1 : 5;
  return toRadians(step * Math.round(toDegrees(angle) / step));
}

/** A point of the robot, in the map's frame. @param {Point} corner @param {Point} pose */
export function placed([x, y], [atX, atY, yaw = 0]) {
  return [atX + x * Math.cos(yaw) - y * Math.sin(yaw), atY + x * Math.sin(yaw) + y * Math.cos(yaw)];
}

/** @param {Point[]} polygon @returns {[Point, Point][]} */
export const edges = (polygon) => polygon.map((corner, index) => [corner, polygon[(index + 1) % polygon.length]]);

/** @param {Point[]} polygon @param {Point} point */
export function contains(polygon, [x, y]) {
  const crossed = edges(polygon).filter(
    ([a, b]) => a[1] > y !== b[1] > y && x < a[0] + ((y - a[1]) / (b[1] - a[1])) * (b[0] - a[0]),
  );
  return crossed.length % 2 === 1;
}

/** @param {Point[]} polygon */
export const area = (polygon) =>
  Math.abs(edges(polygon).reduce((sum, [a, b]) => sum + a[0] * b[1] - a[1] * b[0], 0)) / 2;

/** The lowest and the highest corner of the box around them. @param {Point[]} points */
export function bounds(points) {
  return [Math.min, Math.max].map((pick) => [0, 1].map((axis) => pick(...points.map((point) => point[axis]))));
}

/** A point inside it, for its label. @param {Point[]} polygon */
export function middle(polygon) {
  const [low, high] = bounds(polygon);
  const diagonals = polygon.map((corner, index) => between(corner, polygon[(index + 2) % polygon.length]));
  return [between(low, high), ...diagonals].find((point) => contains(polygon, point)) ?? between(low, high);
}
