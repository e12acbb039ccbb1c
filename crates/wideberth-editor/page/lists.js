// The lists of problems, places, zones and tests.

import { canvas, goTo, toScreen } from "./camera.js";
import { byId, element, note, refill, sentence } from "./dom.js";
import { middle } from "./geometry.js";
import { ZONE_KINDS, titleOf } from "./site.js";
import { allProblems, changed, select, state } from "./state.js";
import { chooseTool } from "./tools.js";

/** @import { Point } from "./geometry.js" */
/** @import { Problem, Selection } from "./state.js" */

/** @param {string} text @param {string} detail @param {() => void} onclick */
function row(text, detail, onclick, isCurrent = false) {
  return element(
    "li",
    {},
    element("button", { onclick, ariaCurrent: String(isCurrent) }, text, element("small", {}, detail)),
  );
}

/** @param {Point} point */
function bringIntoView(point) {
  const [x, y] = toScreen(point);
  if (x < 0 || y < 0 || x > canvas.clientWidth || y > canvas.clientHeight) goTo(point);
}

/** @param {Selection["kind"]} kind @param {number} index */
function open(kind, index) {
  const { places, zones, cases } = state.site;
  chooseTool("select");
  select({ kind, index });
  if (kind === "places") bringIntoView(places[index].at);
  if (kind === "zones") bringIntoView(middle(zones[index].polygon));
  if (kind === "cases") state.trip = [cases[index].from ?? null, cases[index].to ?? null];
  byId("form").scrollIntoView();
  changed();
}

/** @param {Problem} problem */
function visit({ kind, name, at }) {
  const list = kind === "place" ? "places" : kind === "test" ? "cases" : "zones";
  const index = state.site[list].findIndex((entry) => entry.name === name);
  if (index >= 0) open(list, index);
  state.highlight = at;
  if (at) goTo(at);
}

function showProblems() {
  const { refusal, isChecking } = state;
  const problems = refusal ? [{ kind: "site", name: null, message: refusal, at: null }] : allProblems();
  const title = byId("problems-title");
  title.textContent = isChecking && !refusal ? "Problems (checking…)" : `Problems (${problems.length})`;
  title.classList.toggle("failed", problems.length > 0);
  byId("problems").classList.toggle("stale", isChecking && !refusal);
  refill("problems", problems, () =>
    problems.length > 0
      ? problems.map((problem) => row(sentence(problem.message), "", () => visit(problem)))
      : [element("li", {}, note("Nothing is wrong with the site."))],
  );
}

/** @param {string} id @param {Selection["kind"]} kind @param {string[][]} entries @param {string} whenEmpty */
function showList(id, kind, entries, whenEmpty) {
  const current = state.selection?.kind === kind ? state.selection.index : -1;
  byId(`${id}-title`).textContent = `${sentence(id)} (${entries.length})`;
  refill(id, [entries, current], () =>
    entries.length > 0
      ? entries.map(([text, detail = ""], index) => row(text, detail, () => open(kind, index), index === current))
      : [element("li", {}, note(whenEmpty))],
  );
}

export function showLists() {
  const { places, zones, cases } = state.site;
  showProblems();
  showList(
    "places",
    "places",
    places.map(({ name, parking }) => [name, parking ? "parking" : ""]),
    "Add one with the Place tool.",
  );
  showList(
    "zones",
    "zones",
    zones.map(({ name, kind }) => [name, ZONE_KINDS[kind].title]),
    "Draw one with a zone's tool.",
  );
  showList(
    "tests",
    "cases",
    cases.map((test) => [titleOf(test)]),
    "Every trip between places is tested. To hold a route to more, keep it as a test.",
  );
}
