// The map's cells as the robot sees them: one coarse picture of all, and a sharp one of what is in view.

import { camera, canvas, toMap, toScreen } from "./camera.js";
import { bounds, placed } from "./geometry.js";
import { ask, follow, pause, siteKey } from "./server.js";
import { changed, state } from "./state.js";

/** @import { Point } from "./geometry.js" */
/** @import { Facts } from "./state.js" */
/** @typedef {{cells: number[], step: number}} Part */
/** @typedef {Part & {image: ImageBitmap, site: string}} Layer */

const COARSE_SIDE = 1200;
/** A sharp picture's edges lie at multiples of this many pixels, so that a small pan needs no new one. */
const TILE = 256;

/** @type {{coarse?: Layer, sharp?: Layer}} */
const layers = {};

/** @param {Facts} facts @param {Point} cell */
export const cornerOf = ({ resolution, origin }, [x, y]) => placed([x * resolution, y * resolution], origin);

/** @param {Facts} facts @returns {Part} */
const wholeMap = ({ size }) => ({ cells: [0, 0, ...size], step: Math.ceil(Math.max(...size) / COARSE_SIDE) });

/** @param {Facts} facts @returns {Part | null} */
function partInView(facts) {
  const { resolution, origin, size } = facts;
  const step = 2 ** Math.max(0, Math.round(-Math.log2(resolution * camera.pixelsPerMetre * devicePixelRatio)));
  const corners = [0, canvas.clientWidth].flatMap((x) => [0, canvas.clientHeight].map((y) => toMap([x, y])));
  const onTheGrid = corners.map(([x, y]) => placed([x - origin[0], y - origin[1]], [0, 0, -origin[2]]));
  const cells = bounds(onTheGrid).flatMap((corner, isHigh) =>
    corner.map((value, axis) => {
      const edge = (Math.floor(value / resolution / step / TILE) + isHigh) * step * TILE;
      return Math.min(Math.max(edge, 0), size[axis]);
    }),
  );
  return step < wholeMap(facts).step && cells[0] < cells[2] && cells[1] < cells[3] ? { cells, step } : null;
}

/** @param {"coarse" | "sharp"} name @param {(facts: Facts) => Part | null} choose */
function followLayer(name, choose) {
  const wanted = () => state.facts && choose(state.facts);
  return follow(
    () => siteKey() + JSON.stringify(wanted()),
    async (isCurrent) => {
      // What is in view comes first.
      if (name === "coarse" && layers.sharp) await pause(300);
      const [part, site] = [wanted(), siteKey()];
      if (!isCurrent()) return;
      const response = part && (await ask({ ask: "picture", ...part }).catch(() => null));
      // A site that is refused keeps its last picture.
      if (part && !response) return;
      const layer =
        part && response ? { ...part, site, image: await createImageBitmap(await response.blob()) } : undefined;
      layers[name]?.image.close();
      layers[name] = layer;
      changed();
    },
  );
}

const followers = [followLayer("sharp", partInView), followLayer("coarse", wholeMap)];
export const followBackdrop = () => followers.forEach((catchUp) => catchUp());
export const isBackdropCurrent = () => (layers.sharp ?? layers.coarse)?.site === siteKey();

/** @param {CanvasRenderingContext2D} pen @param {Facts} facts */
export function drawBackdrop(pen, facts) {
  for (const { image, cells, step } of [layers.coarse, layers.sharp].filter((layer) => layer !== undefined)) {
    const [x, y] = toScreen(cornerOf(facts, cells));
    const pixel = step * facts.resolution * camera.pixelsPerMetre;
    pen.save();
    pen.translate(x, y);
    pen.rotate(-facts.origin[2]);
    pen.imageSmoothingEnabled = pixel < 2;
    pen.drawImage(image, 0, -image.height * pixel, image.width * pixel, image.height * pixel);
    pen.restore();
  }
}
