// Starts the page, and keeps all its parts up to date.

import { cornerOf, followBackdrop, isBackdropCurrent } from "./backdrop.js";
import { camera, canvas, frame, roundLength, zoom } from "./camera.js";
import { byId, element, sentence } from "./dom.js";
import { draw } from "./drawing.js";
import { showForm } from "./forms.js";
import { rounded } from "./geometry.js";
import { showLists } from "./lists.js";
import { followPlanner } from "./planner.js";
import { finishSketch, listenToPointer } from "./pointer.js";
import { showPreview } from "./preview.js";
import { showRobot } from "./robot.js";
import { ask, causeOf, post } from "./server.js";
import { draftOf, siteOf } from "./site.js";
import { changed, changes, deleteSelection, hasUnsavedWork, history, redo, select, state, undo } from "./state.js";
import { TOOLS, chooseTool, hint } from "./tools.js";

/** @import { Tool } from "./state.js" */

const tools = /** @type {Tool[]} */ (Object.keys(TOOLS));
let revision = 0;

/** @param {string} id */
const dialog = (id) => /** @type {HTMLDialogElement} */ (byId(id));

/** @param {string} title @param {unknown} error */
function tellFailure(title, error, advice = "") {
  byId("failure-title").textContent = title;
  byId("failure-cause").textContent = `${sentence(causeOf(error))}.`;
  byId("failure-advice").textContent = advice;
  byId("download").hidden = !hasUnsavedWork();
  dialog("failure").showModal();
}

async function save() {
  // This ends what is being typed.
  canvas.focus();
  const saving = history.present;
  try {
    ({ revision } = await (await ask({ ask: "save", revision, robot: null })).json());
    state.saved = saving;
    changed();
  } catch (error) {
    tellFailure(
      "The site was not saved",
      error,
      "Your changes are still on this page. If you reload the page, it reads the file again and drops them.",
    );
  }
}

/** JSON is YAML too, so its parts can be pasted into the site's file. */
function download() {
  const draft = draftOf(state.site);
  const parts = { ...draft, robots: Object.fromEntries(draft.robots), places: Object.fromEntries(draft.places) };
  const text = Object.entries(parts).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  element("a", { href: URL.createObjectURL(new Blob(text)), download: "site-changes.yaml" }).click();
}

/** @param {Tool} tool */
function toolButton(tool) {
  const { title, key, icon, colour } = TOOLS[tool];
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  path.setAttribute("d", icon);
  path.setAttribute("stroke", colour);
  svg.append(path);
  return element(
    "button",
    { id: `tool-${tool}`, title: `${title} (${key.toUpperCase()})`, onclick: () => chooseTool(tool) },
    svg,
    title,
  );
}

/** @param {string} id @param {string} text */
function say(id, text) {
  const part = byId(id);
  if (part.textContent !== text) Object.assign(part, { textContent: text, hidden: text === "" });
}

function routeInWords() {
  const { route, facts } = state;
  if (!route) return "";
  if (!route.path) return `No route: ${route.cause === "unexplained" ? "looking for the reason…" : route.message}`;
  const gap = route.min_clearance - (facts?.steers ? 0 : (facts?.radius ?? 0));
  return `${route.length.toFixed(2)} m in ${route.duration.toFixed(1)} s, with ${Math.max(gap, 0).toFixed(2)} m to spare at the tightest`;
}

function show() {
  draw();
  say("hint", hint());
  say("result", routeInWords());
  byId("result").classList.toggle("failed", !state.route?.path);
  say("saved", hasUnsavedWork() ? "Unsaved changes" : state.saved ? "Saved" : "Not saved yet");
  byId("cursor").textContent = state.cursor && `x ${state.cursor[0].toFixed(2)}  y ${state.cursor[1].toFixed(2)} m`;
  say("scale", `${rounded(roundLength(), 3)} m`);
  byId("scale").style.width = `${roundLength() * camera.pixelsPerMetre}px`;
  byId("undo").toggleAttribute("disabled", history.past.length === 0);
  byId("redo").toggleAttribute("disabled", history.future.length === 0);
  for (const tool of tools) byId(`tool-${tool}`).ariaPressed = String(tool === state.tool);
  canvas.ariaBusy = String(!isBackdropCurrent());
  if (isPressingInThePanel) return;
  showForm();
  showRobot();
  showPreview();
  showLists();
}

// A click on a button may end what was being typed, and the button must outlive that click.
let isPressingInThePanel = false;

function showEveryChange() {
  let isDue = false;
  changes.addEventListener("change", () => {
    followPlanner();
    followBackdrop();
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      show();
    });
  });
  addEventListener("pointerdown", ({ target }) => (isPressingInThePanel = target instanceof HTMLButtonElement));
  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, () => {
      isPressingInThePanel = false;
      changed();
    });
  }
  new ResizeObserver(changed).observe(canvas);
}

function stepBack() {
  if (state.sketch.length > 0) return chooseTool(state.tool);
  return state.tool === "select" ? select(null) : chooseTool("select");
}

/** @param {() => void} fit */
function listenToKeys(fit) {
  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const isTyping =
      event.target instanceof Element && event.target.matches("input:not([type=checkbox]), textarea, select");
    /** @type {Record<string, () => unknown>} */
    const actions =
      event.ctrlKey || event.metaKey
        ? { s: save, z: event.shiftKey ? redo : undo, y: redo }
        : {
            ...Object.fromEntries(tools.map((tool) => [TOOLS[tool].key, () => chooseTool(tool)])),
            ...(state.sketch.length > 0 && { enter: finishSketch }),
            escape: stepBack,
            delete: deleteSelection,
            backspace: deleteSelection,
            0: fit,
          };
    const action = actions[key];
    if (isTyping && key === "escape") canvas.focus();
    if (!action || (isTyping && action !== save) || event.altKey || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    action();
  });
}

async function start() {
  const opened = await (await post("start", {})).json();
  Object.assign(state, { site: siteOf(opened.site), options: opened.options });
  history.present = JSON.stringify(state.site);
  state.saved = opened.is_saved ? history.present : "";
  revision = opened.revision;
  byId("file").textContent = opened.file;
  document.title = `${opened.file.split("/").at(-1)} – Wideberth`;
  state.facts = await (await ask({ ask: "facts" })).json();

  const [x0, y0, x1, y1] = opened.known;
  const fit = () => {
    const { facts } = state;
    if (facts) frame([x0, x1].flatMap((x) => [y0, y1].map((y) => cornerOf(facts, [x, y]))));
  };
  byId("tools").append(...tools.map(toolButton));
  const help = () => dialog("welcome").showModal();
  const clicks = { save, undo, redo, fit, help, download, "zoom-in": () => zoom(1.5), "zoom-out": () => zoom(1 / 1.5) };
  for (const [id, action] of Object.entries(clicks)) byId(id).onclick = action;
  addEventListener("beforeunload", (event) => hasUnsavedWork() && event.preventDefault());
  showEveryChange();
  listenToPointer();
  listenToKeys(fit);
  fit();
  // A cookie, unlike the page's storage, is still there on another port.
  if (!document.cookie.includes("wideberth_welcomed")) help();
  document.cookie = "wideberth_welcomed=1; max-age=31536000; samesite=strict";
}

start().catch((error) => tellFailure("The site cannot be opened", error));
