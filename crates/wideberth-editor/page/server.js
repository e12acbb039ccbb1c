// Talks to the program that serves this page.

import { draftOf } from "./site.js";
import { state } from "./state.js";

/** @param {string} path @param {unknown} body */
export async function post(path, body) {
  const request = { method: "POST", headers: { "X-Token": location.hash.slice(1) }, body: JSON.stringify(body) };
  const response = await fetch(path, request).catch(() => {
    throw new Error("the program `wideberth edit` has stopped, or cannot be reached");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

/** Asks about the site as it is now. @param {object} question */
export const ask = (question) => post("ask", { site: draftOf(state.site), robot: state.robot, ...question });

/** @param {unknown} error */
export const causeOf = (error) => (error instanceof Error ? error.message : String(error));

/** All that an answer depends on, but for the tests. */
export const siteKey = () => JSON.stringify([{ ...state.site, cases: null }, state.robot]);

/**
 * Returns a function to call after any change. It runs `work` whenever `key` is new, one run at a
 * time, so that a quick mouse never piles up questions.
 * @param {() => string} key
 * @param {(isCurrent: () => boolean) => Promise<void>} work
 */
export function follow(key, work) {
  let [done, isBusy] = ["", false];
  return async function catchUp() {
    if (isBusy) return;
    isBusy = true;
    try {
      while (done !== key()) {
        done = key();
        await work(() => done === key());
      }
    } finally {
      isBusy = false;
    }
  };
}

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
