// The tools, and the handles by which things on the map are dragged.

import { metres } from "./camera.js";
import { ahead, between, distance, edges, middle } from "./geometry.js";
import { ZONE_KINDS, positionOf } from "./site.js";
import { changed, selectedPlace, selectedZone, state } from "./state.js";

/** @import { Point } from "./geometry.js" */
/** @import { ZoneKind } from "./site.js" */
/** @import { Tool } from "./state.js" */
/** @typedef {{kind: "corner" | "edge" | "heading" | "yaw" | "end" | "end yaw", index: number, at: Point, from?: Point}} Handle */

const BOX = "M4 5h16v14H4z";
const DRAWING = "Drag a rectangle, or click each corner and then the first again.";

/** @param {ZoneKind} kind @param {string} key @param {string} icon */
const zoneTool = (kind, key, icon, hint = DRAWING) => ({ ...ZONE_KINDS[kind], key, icon: BOX + icon, hint });

/** @type {Record<Tool, {title: string, key: string, icon: string, colour: string, hint: string}>} */
export const TOOLS = {
  select: { title: "Select", key: "v", icon: "M6 3l13 10-6 1-3 6z", colour: "#1f2530", hint: "" },
  place: {
    title: "Place",
    key: "p",
    icon: "M12 21c-9-9-7-18 0-18s9 9 0 18zM12 9v1",
    colour: "#1f2530",
    hint: "Click to add a place. Drag instead if the robot must face one way there.",
  },
  keep_out: zoneTool("keep_out", "k", "M9 9l6 6M15 9l-6 6"),
  one_way: zoneTool(
    "one_way",
    "o",
    "M8 12h8M13 9l3 3-3 3",
    "Drag a rectangle the way that traffic goes, or click each corner and then the first again.",
  ),
  slow: zoneTool("slow", "s", "M10 9v6M14 9v6"),
  avoid: zoneTool("avoid", "a", "M9 12h6"),
  prefer: zoneTool("prefer", "f", "M9 12h6M12 9v6"),
  route: { title: "Route", key: "r", icon: "M4 19c14 0 2-14 16-14M4 17v4M20 3v4", colour: "#1565d8", hint: "" },
  ruler: {
    title: "Ruler",
    key: "m",
    icon: "M3 8h18v8H3zM8 8v3M12 8v4M16 8v3",
    colour: "#1f2530",
    hint: "Drag to measure.",
  },
};

/** @param {Tool} tool */
export function chooseTool(tool) {
  if (state.isAiming) state.trip = [null, null];
  Object.assign(state, { tool, sketch: [], isAiming: false });
  if (tool !== "select") state.selection = null;
  changed();
}

/** What the user can do now. */
export function hint() {
  if (state.tool === "route") {
    if (state.isAiming) return "Click the goal.";
    return state.route
      ? "Drag either end, or click a new start."
      : "Click the start: a place, or anywhere on the floor.";
  }
  if (state.tool in ZONE_KINDS && state.sketch.length > 0) {
    return "Click the next corner. To finish, click the first again or press Enter. Esc gives up.";
  }
  if (state.tool !== "select") return TOOLS[state.tool].hint;
  if (selectedPlace()) return "Drag the place to move it, or its round handle to turn it.";
  if (selectedZone())
    return "Drag the zone or a corner. Drag a dot on an edge to add a corner, and double-click a corner to remove it.";
  return state.site.places.length + state.site.zones.length === 0
    ? "Give the robot's size on the right, then add places and zones with the tools on the left."
    : "";
}

/** The handle that turns something. @param {Handle["kind"]} kind @param {Point} from @param {number} angle */
function turning(kind, from, angle, index = 0) {
  const reach = kind === "heading" ? 0 : (state.facts?.radius ?? 0);
  return { kind, index, from, at: ahead(from, angle, reach + metres(kind === "heading" ? 44 : 24)) };
}

/** The first that is near a click takes it. @returns {Handle[]} */
export function handles() {
  /** @type {Handle[]} */
  const all = [];
  const [place, zone] = [selectedPlace(), selectedZone()];
  if (place) all.push(turning("yaw", place.at, place.at[2] ?? 0));
  if (zone) {
    zone.polygon.forEach((at, index) => all.push({ kind: "corner", index, at }));
    if (zone.heading !== undefined) all.push(turning("heading", middle(zone.polygon), zone.heading));
    edges(zone.polygon).forEach(([a, b], index) => {
      if (distance(a, b) > metres(40)) all.push({ kind: "edge", index, at: between(a, b) });
    });
  }
  state.trip.forEach((end, index) => {
    const at = positionOf(state.site, end);
    // With another tool, a drag on a place moves the place.
    if (!at || state.isAiming || (state.tool !== "route" && !(state.tool === "select" && Array.isArray(end)))) return;
    all.push({ kind: "end", index, at });
    if (Array.isArray(end) && state.facts?.steers) all.push(turning("end yaw", at, at[2] ?? 0, index));
  });
  return all;
}
