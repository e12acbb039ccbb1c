// Keeps what the planner says of the site up to date.

import { ask, causeOf, follow, pause, siteKey } from "./server.js";
import { positionOf } from "./site.js";
import { changed, history, state } from "./state.js";

/** The milliseconds of stillness after which slow work begins. */
const SETTLED = 150;

/** @param {object} question */
const askJson = async (question) => (await ask(question)).json();

const followFacts = follow(siteKey, async () => {
  try {
    state.facts = (await askJson({ ask: "facts" })) ?? state.facts;
    state.refusal = null;
  } catch (error) {
    state.refusal = causeOf(error);
  }
  changed();
});

const routeKey = () => siteKey() + JSON.stringify(state.trip);

/** @param {boolean} explain */
async function findRoute(explain) {
  const [from, to] = state.trip;
  if (!positionOf(state.site, from) || !positionOf(state.site, to)) return null;
  return askJson({ ask: "route", from, to, explain }).catch((error) => ({
    status: "refused",
    message: causeOf(error),
  }));
}

const followRoute = follow(routeKey, async () => {
  state.route = await findRoute(false);
  changed();
});

// An explanation takes several searches, so it must not hold up the next route.
const followFailure = follow(
  () => routeKey() + (state.route?.status ?? "ok"),
  async (isCurrent) => {
    if ((state.route?.status ?? "ok") === "ok") return;
    await pause(SETTLED);
    const explained = isCurrent() && (await findRoute(true));
    if (!explained || !isCurrent()) return;
    state.route = explained;
    changed();
  },
);

const stepKey = () => history.present + state.robot;

const followProblems = follow(stepKey, async (isCurrent) => {
  state.isChecking = true;
  await pause(SETTLED);
  for (const [part, question] of /** @type {const} */ ([
    ["site", "problems"],
    ["tests", "tests"],
  ])) {
    /** @param {unknown} error */
    const refused = (error) => (state.refusal ? [] : [{ kind: "site", name: null, message: causeOf(error), at: null }]);
    const found = isCurrent() && (await askJson({ ask: question }).catch(refused));
    if (!isCurrent()) return;
    state.problems[part] = found ?? state.problems[part];
    changed();
  }
  state.isChecking = false;
  changed();
});

// Only the robot and what is kept out decide how wide a passage is.
const followPassages = follow(
  () => {
    const { robot, robots, zones, places } = JSON.parse(history.present);
    const keptOut = zones.filter((/** @type {{kind: string}} */ zone) => zone.kind === "keep_out");
    return JSON.stringify([robot, robots, keptOut, places.length > 0, state.robot, state.refusal]);
  },
  async (isCurrent) => {
    await pause(3 * SETTLED);
    const found = isCurrent() && (await askJson({ ask: "passages" }).catch(() => null));
    if (!found || !isCurrent()) return;
    [state.passages, state.problems.map] = [found, found.problems];
    changed();
  },
);

export function followPlanner() {
  for (const catchUp of [followRoute, followFacts, followFailure, followProblems, followPassages]) catchUp();
}
