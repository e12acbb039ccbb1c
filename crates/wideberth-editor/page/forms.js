// The form of what is selected, or else of the route.

import {
  button,
  buttons,
  checkField,
  choiceField,
  element,
  note,
  numberField,
  numberIn,
  refill,
  textField,
} from "./dom.js";
import { toDegrees, toRadians } from "./geometry.js";
import { ZONE_KINDS, endInWords, freeName, renameInTests, titleOf } from "./site.js";
import { changed, commit, deleteSelection, select, state } from "./state.js";

/** @import { End, Place, Test, Zone, ZoneKind } from "./site.js" */

const ANGLES = "0 is to the right, and 90 is up.";

/** @param {string} text */
const heading = (text) => element("h2", {}, text);
const deleteButton = () => buttons(button("Delete", deleteSelection, "danger"));

/** Changes some keys, and drops those that are left without a value. @param {object} target @param {object} changes */
export function change(target, changes) {
  for (const [key, value] of Object.entries(changes)) {
    if (value === undefined || Number.isNaN(value)) Reflect.deleteProperty(target, key);
    else Reflect.set(target, key, value);
  }
  commit();
}

/** @param {Place | Zone} named @param {"place" | "zone"} kind @param {(Place | Zone)[]} all */
function nameField(named, kind, all) {
  return textField("Name", named.name, (name) => {
    if (name === "") return `A ${kind} needs a name.`;
    if (all.some((other) => other !== named && other.name === name)) return `Another ${kind} has that name.`;
    renameInTests(state.site.cases, kind, named.name, name);
    if (kind === "place") state.trip.forEach((end, index) => end === named.name && (state.trip[index] = name));
    return change(named, { name });
  });
}

/** @param {Place} place */
function placeForm(place) {
  const yaw = place.at.at(2);
  /** @param {number} degrees */
  const turn = (degrees) =>
    Number.isNaN(degrees)
      ? change(place, { at: place.at.slice(0, 2), approach: undefined, backwards: undefined })
      : change(place, { at: [...place.at.slice(0, 2), toRadians(degrees)] });
  /** @param {number} length */
  const approach = (length) =>
    length
      ? change(place, { approach: length, at: [...place.at.slice(0, 2), place.at[2] ?? 0] })
      : change(place, { approach: undefined, backwards: undefined });
  return [
    heading("Place"),
    nameField(place, "place", state.site.places),
    ...["x (m)", "y (m)"].map((label, axis) =>
      numberField(label, place.at[axis], (value) => change(place, { at: place.at.with(axis, value) })),
    ),
    numberField("Facing (°)", yaw === undefined ? yaw : toDegrees(yaw), turn, {
      placeholder: "any way",
      title: ANGLES,
    }),
    numberField("Straight approach (m)", place.approach, approach, {
      placeholder: "none",
      title:
        "The last metres into the place are one straight line, as a dock needs. The robot leaves by the same line.",
    }),
    place.approach ? checkField("Back in", !!place.backwards, (backwards) => change(place, { backwards })) : "",
    checkField(
      "Parking",
      !!place.parking,
      (parking) => change(place, { parking }),
      "A robot without a job may stand here.",
    ),
    deleteButton(),
  ];
}

/** Corners such as "1, 2", one to a line. @param {string} typed */
export function cornersIn(typed) {
  const numbers = typed
    .split(/[\s,;[\]()]+/)
    .filter(Boolean)
    .map(numberIn);
  const isValid = numbers.length >= 6 && numbers.length % 2 === 0 && numbers.every(Number.isFinite);
  return isValid ? numbers.flatMap((x, index) => (index % 2 ? [] : [[x, numbers[index + 1]]])) : null;
}

/** @param {string} label @param {number[][]} corners @param {(corners: number[][]) => void} take */
export function cornersField(label, corners, take, title = "") {
  /** @param {string} typed */
  const check = (typed) => {
    const found = cornersIn(typed);
    return found ? take(found) : "Type three corners or more, each as x, y on a line of its own.";
  };
  return textField(label, corners.map((corner) => corner.join(", ")).join("\n"), check, { rows: 4, title });
}

/** @param {Zone} zone */
function zoneForm(zone) {
  const kinds = Object.entries(ZONE_KINDS).map(([kind, { title }]) => /** @type {[string, string]} */ ([kind, title]));
  /** @param {string} kind */
  const become = (kind) =>
    change(zone, {
      kind,
      heading: undefined,
      speed: undefined,
      cost: undefined,
      ...ZONE_KINDS[/** @type {ZoneKind} */ (kind)].defaults,
    });
  /** @param {number} degrees */
  const point = (degrees) => change(zone, { heading: toRadians(degrees) });
  const { heading: angle, speed, cost } = zone;
  return [
    heading("Zone"),
    nameField(zone, "zone", state.site.zones),
    choiceField("Kind", zone.kind, kinds, become),
    note(ZONE_KINDS[zone.kind].about),
    angle === undefined ? "" : numberField("Direction (°)", toDegrees(angle), point, { title: ANGLES }),
    speed === undefined ? "" : numberField("Speed (m/s)", speed, (value) => change(zone, { speed: value })),
    cost === undefined ? "" : numberField("Cost", cost, (value) => change(zone, { cost: value })),
    cornersField("Corners (x, y)", zone.polygon, (polygon) => change(zone, { polygon })),
    buttons(
      ...(angle === undefined ? [] : [button("Turn the arrows round", () => point(toDegrees(angle) + 180))]),
      button("Delete", deleteSelection, "danger"),
    ),
  ];
}

/** @param {Test} test */
function testForm(test) {
  const bounds = [
    ["max_length", "Longest (m)"],
    ["max_duration", "Slowest (s)"],
    ["min_clearance", "Least clearance (m)"],
  ].map(([key, label]) =>
    numberField(label, key in test ? Number(test[key]) : undefined, (value) => change(test, { [key]: value }), {
      placeholder: "any",
    }),
  );
  return [
    heading("Test"),
    textField("Name", String(test.name ?? ""), (name) => change(test, { name: name || undefined }), {
      placeholder: titleOf(test),
    }),
    ...(test.expect && test.expect !== "ok" ? [note(`It expects no route (${test.expect}).`)] : bounds),
    deleteButton(),
  ];
}

/** A route is kept with a tenth to spare, and a failure as one that must stay so. */
function keepAsTest() {
  const { route, site, trip, robot } = state;
  if (!route || !trip[0] || !trip[1]) return;
  // A site without tests has every trip tested, and its first test must not end that.
  if (site.cases.length === 0 && site.places.length > 1) site.cases.push({ all_pairs: true });
  const [stem, taken] = [`${endInWords(trip[0])} to ${endInWords(trip[1])}`, site.cases.map((test) => test.name)];
  const test = {
    name: taken.includes(stem) ? freeName(`${stem}, `, taken) : stem,
    from: trip[0],
    to: trip[1],
    robot: site.robots.find(([name]) => name === robot)?.[1],
    ...(route.path ? { max_length: Math.ceil(11 * route.length) / 10 } : { expect: route.status }),
  };
  select({ kind: "cases", index: site.cases.push(JSON.parse(JSON.stringify(test))) - 1 });
  commit();
}

/** @param {string} label @param {number} index */
function endField(label, index) {
  const end = state.trip[index];
  const shown = Array.isArray(end) ? [end[0], end[1], ...end.slice(2).map(toDegrees)].join(", ") : (end ?? "");
  /** @param {string} typed */
  const take = (typed) => {
    const [x, y, ...yaw] = typed.split(/[\s,;]+/).map(numberIn);
    const isPlace = state.site.places.some(({ name }) => name === typed);
    if (!isPlace && (![x, y, ...yaw].every(Number.isFinite) || yaw.length > 1))
      return "Type the name of a place, or x, y.";
    state.trip[index] = isPlace ? typed : [x, y, ...yaw.map(toRadians)];
    state.isAiming = false;
    return changed();
  };
  return textField(label, shown, take, {
    placeholder: "a place, or x, y",
    title: "A third number is the way to face, in degrees.",
  });
}

function routeForm() {
  /** @param {[End | null, End | null]} trip */
  const become = (trip) => {
    Object.assign(state, { trip, isAiming: false });
    changed();
  };
  const keep = button("Keep as a test", keepAsTest);
  keep.disabled = !state.route || state.route.status === "refused";
  const others = [
    button("Swap ends", () => become([state.trip[1], state.trip[0]])),
    button("Clear", () => become([null, null])),
  ];
  return [heading("Route"), endField("From", 0), endField("To", 1), buttons(keep, ...others)];
}

export function showForm() {
  const { selection, site, tool, trip, route } = state;
  if (!selection) {
    const isShown = tool === "route" || (tool === "select" && route !== null);
    return refill("form", [isShown, trip, route?.status], () => (isShown ? routeForm() : []));
  }
  const { kind, index } = selection;
  const forms = {
    places: () => placeForm(site.places[index]),
    zones: () => zoneForm(site.zones[index]),
    cases: () => testForm(site.cases[index]),
  };
  refill("form", [selection, site[kind][index], identityOf(site)], forms[kind]);
}

/** @type {WeakMap<object, number>} */
const identities = new WeakMap();
let sites = 0;

/** A form holds on to the site that it changes, and undoing puts another in that one's place. @param {object} site */
export function identityOf(site) {
  if (!identities.has(site)) identities.set(site, (sites += 1));
  return identities.get(site);
}
