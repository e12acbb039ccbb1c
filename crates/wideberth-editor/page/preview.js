// Shows a coverage path or a network of lanes, until the site changes.

import { button, buttons, element, note, numberField, refill, sentence } from "./dom.js";
import { ask, causeOf, siteKey } from "./server.js";
import { changed, selectedPlace, selectedZone } from "./state.js";

/** @typedef {{text: string, lines: import("./geometry.js").Point[][], is_a_graph: boolean}} Preview */

/** @type {(Preview & {site: string}) | null} */
let preview = null;
let toolWidth = 0.5;

export const currentPreview = () => (preview?.site === siteKey() ? preview : null);

/** @param {object} question */
async function show(question) {
  const waiting = (preview = { site: siteKey(), text: "Planning…", lines: [], is_a_graph: false });
  changed();
  const answer = await ask(question).then(
    (response) => response.json(),
    (error) => ({ text: `${sentence(causeOf(error))}.` }),
  );
  if (preview === waiting) preview = { ...waiting, ...answer };
  changed();
}

function hide() {
  preview = null;
  changed();
}

export function showPreview() {
  const [from, area, text] = [selectedPlace()?.name, selectedZone()?.name, currentPreview()?.text];
  refill("preview", [from, area, text], () => [
    numberField("Tool width (m)", toolWidth, (width) => void (toolWidth = width)),
    buttons(
      button(area ? "Cover this zone" : "Cover the floor", () =>
        show({ ask: "coverage", tool_width: toolWidth, from, area }),
      ),
      button("Make lanes", () => show({ ask: "lanes" })),
      ...(text ? [button("Hide", hide)] : []),
    ),
    text
      ? element("div", {}, ...text.split("\n").map(note))
      : note("Select a zone to cover only that, or a place to start there."),
  ]);
}
