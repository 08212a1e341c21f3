// Controls that try `min_score`, `drop_kinds` and `keep_kinds` on a photo. They change only what is shown.

import { amend, place } from "./address.js";
import { service } from "./api.js";
import { el } from "./dom.js";

const OPTIONS = ["min_score", "drop_kinds", "keep_kinds"];
const RULES = { "": "by score", drop_kinds: "remove", keep_kinds: "keep" };
const NO_KINDS = ","; // An empty value would leave the address, and the operator's kinds would apply again.

/** The options that the address names. For the others, the service has its own. */
export const removalOptions = () =>
  Object.fromEntries(Object.entries(place()).filter(([name]) => OPTIONS.includes(name)));

const kindsOf = (option) => (place()[option]?.split(",") ?? service[option]).filter(Boolean);

export function removalView(tags, onChange) {
  const change = (parts) => {
    amend(parts);
    onChange();
  };
  const kinds = [...new Set(tags.map(({ kind }) => kind))].sort();
  const fields = [lowestScore(change), ...kinds.map((kind) => kindRule(kind, change))];
  return el(
    "section.removal",
    { hidden: !tags.length },
    el(
      "details",
      { open: Object.keys(removalOptions()).length > 0 },
      el("summary", {}, "Try removing tags"),
      el("div", {}, fields),
    ),
  );
}

function lowestScore(change) {
  const range = service.probabilities ? { min: 0, max: 1 } : {};
  const input = el("input", { type: "number", step: "any", ...range, value: place().min_score ?? service.min_score });
  input.onchange = () => input.reportValidity() && change({ min_score: input.value });
  return el("label", {}, "Lowest score", input);
}

function kindRule(kind, change) {
  const select = el(
    "select",
    { name: kind },
    Object.entries(RULES).map(([value, label]) => el("option", { value }, label)),
  );
  const lists = OPTIONS.slice(1);
  const listed = (option) => [
    ...kindsOf(option).filter((other) => other !== kind),
    ...(select.value === option ? [kind] : []),
  ];
  select.value = lists.find((option) => kindsOf(option).includes(kind)) ?? "";
  select.onchange = () =>
    change(Object.fromEntries(lists.map((option) => [option, listed(option).join() || NO_KINDS])));
  return el("label", {}, kind, select);
}
