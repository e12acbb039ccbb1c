// The form of the robot.

import { button, buttons, checkField, choiceField, note, numberField, refill, sentence, textField } from "./dom.js";
import { change, cornersField, cornersIn, identityOf } from "./forms.js";
import { bounds, rounded } from "./geometry.js";
import { freeName } from "./site.js";
import { changed, commit, state } from "./state.js";

/** @import { Options } from "./site.js" */
/** @import { Option } from "./state.js" */

const OF_THE_BODY = ["radius", "footprint"];
/** The options that were asked for, and have no value yet. */
const revealed = new Set();
let wantsCorners = false;

/** @param {number} length @param {number} width */
const rectangle = (length, width) =>
  [
    [1, 1],
    [-1, 1],
    [-1, -1],
    [1, -1],
  ].map(([x, y]) => [rounded((x * length) / 2, 4), rounded((y * width) / 2, 4)]);

/** @param {Options} own @param {Options} all With those that a further kind takes from the site's own robot. */
function bodyFields(own, all) {
  const corners = "radius" in own ? null : cornersIn(String(all.footprint ?? ""));
  const [low, high] = bounds(corners ?? [[0, 0]]);
  const [length, width] = [0, 1].map((axis) => rounded(high[axis] - low[axis], 4));
  const isRectangle =
    corners?.length === 4 && corners.every(([x, y]) => 2 * Math.abs(x) === length && 2 * Math.abs(y) === width);
  const shape = !corners ? "round" : isRectangle && !wantsCorners ? "rectangle" : "polygon";
  /** @param {number[][]} footprint */
  const outline = (footprint) => change(own, { radius: undefined, footprint });
  /** @param {number} radius */
  const round = (radius) =>
    change(own, {
      radius,
      footprint: undefined,
      footprint_padding: own === state.site.robot || !all.footprint_padding ? undefined : 0,
    });
  /** @param {string} wanted */
  const become = (wanted) => {
    wantsCorners = wanted === "polygon";
    if (wanted === "round") round(0.3);
    else outline(corners && wantsCorners ? corners : rectangle(length || 0.8, width || 0.6));
  };
  const choice = choiceField(
    "Shape",
    shape,
    [
      ["round", "Round"],
      ["rectangle", "Rectangle"],
      ["polygon", "Polygon"],
    ],
    become,
  );
  if (!corners) return [choice, numberField("Radius (m)", Number(all.radius ?? state.facts?.radius), round)];
  if (shape === "polygon")
    return [choice, cornersField("Corners (x, y)", corners, outline, "In metres, with x forward.")];
  return [
    choice,
    numberField("Length (m)", length, (value) => outline(rectangle(value, width))),
    numberField("Width (m)", width, (value) => outline(rectangle(length, value))),
  ];
}

/** @param {Option} option */
const labelOf = ({ name, unit }) => sentence(name.replaceAll("_", " ")) + (unit ? ` (${unit})` : "");

/** @param {Option} option @param {Options} own @param {Options} all */
function optionField(option, own, all) {
  const { name, kind, choices, help: title } = option;
  const [label, usual] = [labelOf(option), String(all[name] ?? option.default).replace(/[`"]/g, "")];
  /** @param {unknown} value */
  const take = (value) => change(own, { [name]: value });
  if (kind === "flag") return checkField(label, usual === "true", take, title);
  if (kind === "choice")
    return choiceField(
      label,
      usual,
      choices.map((choice) => [choice, choice]),
      take,
      title,
    );
  return numberField(label, name in own ? Number(own[name]) : undefined, take, { placeholder: usual, title });
}

function addKind() {
  const { robots } = state.site;
  state.robot = freeName(
    "robot_",
    robots.map(([name]) => name),
  );
  robots.push([state.robot, { radius: 0.3 }]);
  commit();
}

/** @param {[string, Options]} kind */
function kindFields(kind) {
  const { robots } = state.site;
  /** @param {string} name */
  const rename = (name) => {
    if (name === "" || robots.some((other) => other !== kind && other[0] === name))
      return "It needs a name of its own.";
    kind[0] = state.robot = name;
    return commit();
  };
  const remove = () => {
    robots.splice(robots.indexOf(kind), 1);
    state.robot = null;
    commit();
  };
  return [textField("Name", kind[0], rename), buttons(button("Delete this robot", remove, "danger"))];
}

function form() {
  const { site, options, facts } = state;
  const kind = site.robots.find(([name]) => name === state.robot);
  const own = kind ? (kind[1] ??= {}) : site.robot;
  const all = { ...site.robot, ...own };
  const usual = facts?.steers ? ["drive", "turning_radius", "reverse", "speed"] : ["speed"];
  const further = options.filter(({ name }) => !OF_THE_BODY.includes(name));
  const shown = further.filter(({ name }) => usual.includes(name) || name in all || revealed.has(name));
  /** @type {[string, string][]} */
  const hidden = further.filter((option) => !shown.includes(option)).map((option) => [option.name, labelOf(option)]);
  /** @type {[string, string][]} */
  const kinds = site.robots.map(([name]) => [`=${name}`, name]);
  /** @param {string} chosen */
  const choose = (chosen) => {
    if (chosen === "new") return addKind();
    state.robot = chosen === "own" ? null : chosen.slice(1);
    return changed();
  };
  return [
    choiceField(
      "Plan for",
      kind ? `=${kind[0]}` : "own",
      [["own", "The site's robot"], ...kinds, ["new", "Add another…"]],
      choose,
    ),
    ...(kind ? [note("It takes from the site's robot whatever is not set here."), ...kindFields(kind)] : []),
    ...bodyFields(own, all),
    ...shown.map((option) => optionField(option, own, all)),
    choiceField("More", "", [["", "Choose an option…"], ...hidden], (name) => revealed.add(name) && changed()),
  ];
}

export function showRobot() {
  const { site, robot, facts } = state;
  refill("robot", [site.robot, site.robots, robot, facts?.steers, revealed.size, wantsCorners, identityOf(site)], form);
}
