// A site as the page holds it, and as the server does.

/** @import { Point } from "./geometry.js" */
/** @typedef {{name: string, at: Point, approach?: number, backwards?: boolean, parking?: boolean}} Place */
/** @typedef {"keep_out" | "one_way" | "slow" | "avoid" | "prefer"} ZoneKind */
/** @typedef {{name: string, kind: ZoneKind, polygon: Point[], heading?: number, speed?: number, cost?: number}} Zone */
/** @typedef {Record<string, unknown>} Options */
/** @typedef {string | Point} End A place's name, or a position. */
/** @typedef {{name?: string, from?: End, to?: End, [key: string]: unknown}} Test */
/** @typedef {{robot: Options, robots: [string, Options][], places: Place[], zones: Zone[], cases: Test[]}} Site */
/** @typedef {Omit<Site, "places"> & {places: [string, Point | Omit<Place, "name">][]}} Draft */

/** @type {Record<ZoneKind, {title: string, colour: string, about: string, defaults: Partial<Zone>}>} */
export const ZONE_KINDS = {
  keep_out: { title: "Keep out", colour: "#b41e1e", about: "The whole robot stays out.", defaults: {} },
  one_way: {
    title: "One way",
    colour: "#00828c",
    about: "The robot never drives against the arrows, but may cross them. Cover the corridor from wall to wall.",
    defaults: { heading: 0 },
  },
  slow: { title: "Slow", colour: "#9a7600", about: "The robot drives at most this fast.", defaults: { speed: 0.3 } },
  avoid: {
    title: "Avoid",
    colour: "#965028",
    about: "A metre here costs from 1 to 100 metres.",
    defaults: { cost: 3 },
  },
  prefer: {
    title: "Prefer",
    colour: "#3d8a20",
    about: "A metre here costs from 0.1 to 1 metre.",
    defaults: { cost: 0.5 },
  },
};

/** @param {Draft} draft @returns {Site} */
export function siteOf(draft) {
  const places = draft.places.map(([name, entry]) => (Array.isArray(entry) ? { name, at: entry } : { name, ...entry }));
  return { ...draft, places };
}

/** @param {Site} site @returns {Draft} */
export function draftOf(site) {
  /** @type {Draft["places"]} */
  const places = site.places.map(({ name, at, approach, backwards, parking }) => [
    name,
    approach || parking ? { at, approach, backwards: backwards || undefined, parking: parking || undefined } : at,
  ]);
  return { ...site, places };
}

/** @param {string} stem @param {(string | undefined)[]} taken */
export function freeName(stem, taken) {
  let number = 1;
  while (taken.includes(`${stem}${number}`)) number += 1;
  return `${stem}${number}`;
}

const KEYS_OF_NAMES = { place: ["from", "to", "via", "all_pairs"], zone: ["through", "avoid"] };

/**
 * Lets the tests follow a place or a zone to its new name.
 * @param {Test[]} tests @param {"place" | "zone"} kind @param {string} old @param {string} name
 */
export function renameInTests(tests, kind, old, name) {
  /** @param {unknown} value */
  const renamed = (value) => (!Array.isArray(value) && String(value) === old ? name : value);
  for (const test of tests) {
    for (const key of KEYS_OF_NAMES[kind].filter((own) => own in test && test[own] !== true)) {
      const value = test[key];
      test[key] = Array.isArray(value) && key !== "from" && key !== "to" ? value.map(renamed) : renamed(value);
    }
    if (Array.isArray(test.robots)) renameInTests(test.robots, kind, old, name);
  }
}

/** @param {End} end */
export const endInWords = (end) => (Array.isArray(end) ? end.slice(0, 2).join(", ") : String(end));

/** @param {Test} test */
export function titleOf(test) {
  if (test.name !== undefined) return String(test.name);
  if (test.from && test.to) return `${endInWords(test.from)} → ${endInWords(test.to)}`;
  return test.all_pairs === true
    ? "Every trip between places"
    : test.all_pairs
      ? "Trips between some places"
      : "A group";
}

/** @param {Site} site @param {End | null} end */
export const positionOf = (site, end) =>
  Array.isArray(end) ? end : site.places.find((place) => end !== null && place.name === String(end))?.at;
