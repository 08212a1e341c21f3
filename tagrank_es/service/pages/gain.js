// What training on the verdicts so far would gain, and their export.

import { get, request } from "./api.js";
import { button, count, el } from "./dom.js";
import { attempt } from "./status.js";

export function gainView(signal) {
  const outcome = el("div.gain", { ariaLive: "polite" });
  const estimate = () =>
    attempt("gain", async (own) => {
      outcome.replaceChildren(...(await get("review/gain", {}, AbortSignal.any([signal, own])).then(describe, excuse)));
    });
  const element = el(
    "section.side",
    {},
    el("h2", {}, "What training would gain"),
    el("p.quiet", {}, "tagrank train fits the model to all the verdicts so far. This estimate changes nothing."),
    outcome,
    el(
      "div.verdicts",
      {},
      button(".plain", "Estimate the gain", estimate),
      button(".plain", "Export the corrections", () => attempt("export", download)),
    ),
  );
  return { element, estimate };
}

function describe({ photos, tags, figures }) {
  const labels = el(
    "tr",
    {},
    ["", "now", "after training", ""].map((label) => el("th", {}, label)),
  );
  return [
    el(
      "p",
      {},
      `From ${count(tags, "verdict")} on ${count(photos, "photo")}, each scored by a model that was not fitted to it:`,
    ),
    el("table", {}, el("thead", {}, labels), el("tbody", {}, figures.map(figureRow))),
  ];
}

function figureRow({ name, before, after, higher_is_better: higherIsBetter }) {
  const [old, trained] = [before, after].map((figure) => figure.toFixed(3));
  const change = old === trained ? "same" : after > before === higherIsBetter ? "better" : "worse";
  return el("tr", {}, el("th", {}, name), el("td", {}, old), el("td", {}, trained), el(`td.${change}`, {}, change));
}

/** Too few verdicts, or a method that cannot be trained, is an answer and not a failure. */
function excuse(error) {
  if (error.status !== 400) throw error;
  return [el("p", {}, `There is no estimate yet: ${error.message}.`)];
}

/** A link could not send the key. */
async function download() {
  const href = URL.createObjectURL(await (await request("v1/corrections/export")).blob());
  el("a", { href, download: "corrections.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
