// Builds the page's elements. Text is only ever added as text, so a name cannot become markup.

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} properties
 * @param {...(Node | string)} children
 */
export function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/** @param {string} text @param {() => void} onclick */
export const button = (text, onclick, className = "") => element("button", { onclick, className }, text);

/** @param {string} text */
export const note = (text) => element("p", { className: "note" }, text);

/** @param {...Node} all */
export const buttons = (...all) => element("div", { className: "buttons" }, ...all);

/** @param {string} text */
export const sentence = (text) => text.replace(/^[a-z](?=[a-z]*([ ,]|$))/, (first) => first.toUpperCase());

/**
 * `take` gets what was typed, and returns why that cannot be used, if so.
 * @param {string} label
 * @param {string} value
 * @param {(typed: string) => string | void} take
 */
export function textField(label, value, take, { placeholder = "", title = "", rows = 1 } = {}) {
  const input = rows > 1 ? element("textarea", { rows }) : element("input", {});
  Object.assign(input, { value, placeholder, name: label, spellcheck: false });
  input.oninput = () => input.setCustomValidity("");
  input.onchange = () => {
    input.setCustomValidity(take(input.value.trim()) ?? "");
    input.reportValidity();
  };
  return element("label", { title }, label, input);
}

/** A comma is a decimal mark here. @param {string} typed */
export const numberIn = (typed) => (typed === "" ? NaN : Number(typed.replace(",", ".").replace("−", "-")));

/**
 * It may be left empty if it has a placeholder.
 * @param {string} label
 * @param {number | undefined} value
 * @param {(number: number) => string | void} take Gets NaN for an empty field.
 */
export function numberField(label, value, take, { placeholder = "", title = "" } = {}) {
  /** @param {string} typed */
  const check = (typed) =>
    Number.isFinite(numberIn(typed)) || (typed === "" && placeholder) ? take(numberIn(typed)) : "Type a number.";
  return textField(label, value === undefined ? "" : String(value), check, { placeholder, title });
}

/** @param {string} label @param {boolean} checked @param {(checked: boolean) => void} take */
export function checkField(label, checked, take, title = "") {
  const input = element("input", { type: "checkbox", checked, name: label });
  input.onchange = () => take(input.checked);
  return element("label", { title }, label, input);
}

/**
 * @param {string} label
 * @param {string} value
 * @param {[value: string, text: string][]} choices
 * @param {(value: string) => void} take
 */
export function choiceField(label, value, choices, take, title = "") {
  const options = choices.map(([own, text]) => element("option", { value: own, selected: own === value }, text));
  const select = element("select", { name: label }, ...options);
  select.onchange = () => take(select.value);
  return element("label", { title }, label, select);
}

/**
 * Replaces a part of the page if `facts` have changed. The field that had the focus keeps it.
 * @param {string} id
 * @param {unknown} facts All that the part depends on.
 * @param {() => (Node | string)[]} build
 */
export function refill(id, facts, build) {
  const part = byId(id);
  const key = JSON.stringify(facts);
  if (part.dataset.facts === key) return;
  part.dataset.facts = key;
  const focused = part.contains(document.activeElement) ? document.activeElement : null;
  const wasSelected = focused instanceof HTMLInputElement && focused.selectionStart !== focused.selectionEnd;
  part.replaceChildren(...build());
  const name = focused?.getAttribute("name");
  const again = name && part.querySelector(`[name="${CSS.escape(name)}"]`);
  if (again instanceof HTMLElement) again.focus();
  if (again instanceof HTMLInputElement && wasSelected) again.select();
}
