// The owner's order of a photo's tags beside ours, with a line from each tag's old place to its new one.

import { el, scoreText, svg, text } from "./dom.js";

const ROW = 30; // The height of a row in photo.css.

export function ordersView(typed, ranked, isProbability, onChoose) {
  const scale = barScale(ranked, isProbability);
  const before = typed.map((tag) => el("li", {}, text(tag)));
  const rows = ranked.map((tag, place) => {
    const from = tag.source === "user" ? typed.indexOf(tag.tag) : -1;
    const button = rankedRow(tag, scale);
    button.onclick = () => onChoose(tag);
    return { tag, button, line: from < 0 ? null : line(from, place), origin: before[from] };
  });
  const lines = rows.map((row) => row.line).filter(Boolean);
  const height = ROW * Math.max(typed.length, ranked.length);
  const element = el(
    "div.orders",
    {},
    el("h3.before", {}, "Owner’s order"),
    el("h3.after", {}, "Ranked"),
    el("ol.typed", {}, before),
    svg("svg", { width: 72, height, "aria-hidden": true }, ...lines),
    el("ol.ranked", {}, ...rows.map(({ button }) => el("li", {}, button))),
  );
  const highlight = (chosen) => {
    for (const { tag, button, line, origin } of rows) {
      button.ariaPressed = tag === chosen;
      for (const part of [line, origin]) part?.classList.toggle("chosen", tag === chosen);
    }
  };
  return { element, highlight };
}

/** From a score to its place along the bar. Votes have no fixed range, and can fall below zero. */
function barScale(tags, isProbability) {
  const scores = tags.map(({ score }) => score ?? 0);
  const [lowest, highest] = isProbability ? [0, 1] : [Math.min(0, ...scores), Math.max(0, ...scores)];
  return (score) => (score - lowest) / (highest - lowest || 1);
}

function rankedRow({ tag, score, source }, scale) {
  const [from, to] = [scale(Math.min(score ?? 0, 0)), scale(Math.max(score ?? 0, 0))];
  const fill = score !== null && el(score < 0 ? "i.negative" : "i", { "--from": from, "--to": to });
  const added = source === "visual" && el("span.source", { title: "A visual concept, not a tag" }, "seen");
  return el(
    "button",
    {},
    el("span.name", {}, text(tag), added),
    el("span.bar", {}, fill),
    el("span.score", { title: score === null ? "Not scored" : score }, scoreText(score)),
  );
}

function line(from, to) {
  const [start, end] = [from, to].map((place) => (place + 0.5) * ROW);
  return svg("path", { d: `M0 ${start}C36 ${start} 36 ${end} 72 ${end}`, class: to < from ? "rises" : "" });
}
