// All that the page knows. Whoever changes it calls `changed`, and the page is then drawn again.

/** @import { Point } from "./geometry.js" */
/** @import { End, Site, ZoneKind } from "./site.js" */
/** @typedef {"select" | "place" | "route" | "ruler" | ZoneKind} Tool */
/** @typedef {{kind: "places" | "zones" | "cases", index: number}} Selection */
/** @typedef {{size: number[], resolution: number, origin: Point, radius: number, outline: Point[] | null, steers: boolean}} Facts */
/** @typedef {{kind: string, name: string | null, message: string, at: Point | null}} Problem */
/** @typedef {{at: Point, width: number}} Passage */
/** @typedef {{status: string, path?: Point[], length: number, duration: number, min_clearance: number, message: string, cause?: string, at?: Point}} Route */
/** @typedef {{name: string, help: string, unit: string, kind: string, choices: string[], default: string}} Option */

export const state = {
  /** @type {Site} */
  site: { robot: {}, robots: [], places: [], zones: [], cases: [] },
  /** The site as it is on disk; empty if it is not. */
  saved: "",
  /** One of the site's `robots`, in place of its own. @type {string | null} */
  robot: null,
  /** @type {Option[]} */
  options: [],
  /** @type {Tool} */
  tool: "select",
  /** @type {Selection | null} */
  selection: null,
  /** The corners so far of a new zone, or the ends of the ruler. @type {Point[]} */
  sketch: [],
  /** @type {Point | null} */
  cursor: null,
  /** Whether an end of the route is following the mouse. */
  isAiming: false,
  /** @type {[End | null, End | null]} */
  trip: [null, null],
  /** @type {Route | null} */
  route: null,
  /** @type {Facts | null} */
  facts: null,
  /** Why the site cannot be used as it is. @type {string | null} */
  refusal: null,
  /** @type {{site: Problem[], map: Problem[], tests: Problem[]}} */
  problems: { site: [], map: [], tests: [] },
  isChecking: true,
  /** @type {{tight: Passage[], too_narrow: Passage[]}} */
  passages: { tight: [], too_narrow: [] },
  /** @type {Point | null} */
  highlight: null,
};

export const history = {
  /** @type {string[]} */ past: [],
  /** @type {string[]} */ future: [],
  /** The site after its last whole step. */
  present: "",
};

export const changes = new EventTarget();
export const changed = () => void changes.dispatchEvent(new Event("change"));

/** Ends a step that can be undone. A drag changes the site many times before it calls this. */
export function commit() {
  const now = JSON.stringify(state.site);
  if (now !== history.present) {
    history.past.push(history.present);
    Object.assign(history, { present: now, future: [] });
    state.highlight = null;
  }
  changed();
}

/** @param {string[]} from @param {string[]} to */
function travel(from, to) {
  const step = from.pop();
  if (step === undefined) return;
  to.push(history.present);
  history.present = step;
  const before = state.site;
  state.site = JSON.parse(step);
  const kind = state.selection?.kind;
  if (kind && before[kind].length !== state.site[kind].length) state.selection = null;
  if (!state.site.robots.some(([name]) => name === state.robot)) state.robot = null;
  changed();
}

export const undo = () => travel(history.past, history.future);
export const redo = () => travel(history.future, history.past);
export const hasUnsavedWork = () => history.present !== state.saved && (state.saved !== "" || history.past.length > 0);

/** @param {Selection | null} selection */
export function select(selection) {
  Object.assign(state, { selection, highlight: null });
  changed();
}

export function deleteSelection() {
  if (!state.selection) return;
  state.site[state.selection.kind].splice(state.selection.index, 1);
  // A single place has no trips, and a test of all trips would keep the site from being saved.
  if (state.site.places.length < 2) state.site.cases = state.site.cases.filter((test) => test.all_pairs !== true);
  state.selection = null;
  commit();
}

export const selectedPlace = () =>
  state.selection?.kind === "places" ? state.site.places[state.selection.index] : null;
export const selectedZone = () => (state.selection?.kind === "zones" ? state.site.zones[state.selection.index] : null);
export const allProblems = () => [...state.problems.site, ...state.problems.tests, ...state.problems.map];
