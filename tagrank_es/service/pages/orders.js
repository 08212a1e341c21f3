// The owner's order of a photo's tags beside ours, with a line from each tag's old place to its new one.

import { service } from "./api.js";
import { el, scoreText, svg, text } from "./dom.js";

const GAP = 48; // The width of the column of lines in photo.css.

export function ordersView(typed, ranked, onChoose) {
  const scale = barScale(ranked);
  const before = typed.map((tag) => el("li", {}, text(tag)));
  const rows = ranked.map((tag, place) => {
    const from = tag.source === "user" ? typed.indexOf(tag.tag) : -1;
    const button = rankedRow(tag, scale);
    button.onclick = () => onChoose(tag);
    return { tag, button, origin: before[from], line: svg("path", { class: place < from ? "rises" : "" }) };
  });
  const lines = svg("svg", { "aria-hidden": true }, ...rows.map(({ line }) => line));
  const element = el(
    "div.orders",
    {},
    el("h3.before", {}, "Owner’s order"),
    el("ol.typed", {}, before),
    lines,
    el("h3.after", {}, "Ranked"),
    el(
      "ol.ranked",
      {},
      rows.map(({ button }) => el("li", {}, button)),
    ),
  );
  // A long tag wraps, so where a row lies is known only once it is laid out.
  new ResizeObserver(() => rows.forEach((row) => drawLine(row, lines))).observe(element);
  const highlight = (chosen) => {
    for (const { tag, button, line, origin } of rows) {
      button.classList.toggle("removed", tag.removed);
      button.ariaPressed = tag === chosen;
      for (const part of [line, origin]) part?.classList.toggle("chosen", tag === chosen);
    }
  };
  return { element, highlight };
}

/** From a score to its place along the bar. Votes have no fixed range, and can fall below zero. */
function barScale(tags) {
  const scores = tags.map(({ score }) => score ?? 0);
  const [lowest, highest] = service.probabilities ? [0, 1] : [Math.min(0, ...scores), Math.max(0, ...scores)];
  return (score) => (score - lowest) / (highest - lowest || 1);
}

function rankedRow({ tag, score, source, kind }, scale) {
  const [from, to] = [scale(Math.min(score ?? 0, 0)), scale(Math.max(score ?? 0, 0))];
  const fill = score !== null && el(score < 0 ? "i.negative" : "i", { "--from": from, "--to": to });
  const added = source === "visual" && el("span.label", { title: "A visual concept, not a tag" }, "seen");
  const labels = [added, el("span.label.kind", {}, kind)];
  return el(
    "button",
    {},
    el("span.name", {}, text(tag), labels),
    el("span.bar", {}, fill),
    el("span.score", { title: score === null ? "Not scored" : score }, scoreText(score)),
  );
}

function drawLine({ line, origin, button }, lines) {
  if (!origin) return;
  const { top } = lines.getBoundingClientRect();
  const [start, end] = [origin, button]
    .map((row) => row.getBoundingClientRect())
    .map((box) => box.top + box.height / 2 - top);
  line.setAttribute("d", `M0 ${start}C${GAP / 2} ${start} ${GAP / 2} ${end} ${GAP} ${end}`);
}
