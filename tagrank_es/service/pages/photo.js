// One photo: its tags in both orders, the reasons for a score, suggestions and voters.

import { amend, linkTo, place } from "./address.js";
import { Refusal, get, service } from "./api.js";
import { muteButton, verdictButtons } from "./corrections.js";
import { button, el, scoreText, text } from "./dom.js";
import { ordersView } from "./orders.js";
import { regionView } from "./region.js";
import { removalOptions, removalView } from "./removal.js";
import { attempt } from "./status.js";
import { picture } from "./tile.js";
import { votersView } from "./voters.js";

const SUGGESTIONS = 8;

/** `reveal` is for when the element is on the page: it focuses the chosen tag and scrolls to it. */
export async function photoView(id, onClose, signal) {
  const [[photo], explanation, corrections] = await Promise.all([
    get("photos", { id }, signal),
    get("explain", { id, suggest: service.suggests ? SUGGESTIONS : 0, ...removalOptions() }, signal),
    get("corrections", { id }, signal),
  ]);
  if (!photo) throw new Refusal(404, "the photo has just been removed");
  const voters = await votersView(explanation, signal);
  const listed = explanation.tags.filter(({ source }) => source !== "suggested");
  const suggested = explanation.tags.filter(({ source }) => source === "suggested");
  const orders = ordersView(photo.tags, listed, choose);
  const suggestions = suggestionsView(suggested, choose);
  const removal = removalView(listed, () => attempt("removal", markRemoved));
  const frame = picture(photo);
  const region = regionView(photo, frame, signal);
  const why = el("section.why", { ariaLive: "polite", hidden: !explanation.tags.length });
  let shown = firstChoice([...listed, ...suggested]);

  function show(tag) {
    shown = tag;
    for (const part of [orders, suggestions, voters, region]) part.highlight(tag);
    why.replaceChildren(...reasons(tag, photo, verdictButtons(id, tag.tag, corrections)));
  }
  function choose(tag) {
    show(tag);
    amend({ tag: tag.tag });
  }
  async function markRemoved(own) {
    const { tags } = await get("explain", { id, suggest: 0, ...removalOptions() }, AbortSignal.any([signal, own]));
    for (const tag of listed) tag.removed = tags.find((other) => other.tag === tag.tag)?.removed ?? true;
    show(shown);
  }
  if (shown) show(shown);

  const own = listed.length ? orders.element : el("p.quiet", {}, "This photo has no tags.");
  const element = el(
    "article",
    { tabIndex: -1 },
    heading(photo, muteButton(photo, corrections), onClose),
    el("div.subject", {}, frame, region.element),
    el("div.tags", {}, own, suggestions.element, inferredView(photo, suggested), removal),
    why,
    voters.element,
  );
  const reveal = () => {
    const chosen = element.querySelector(":is(.ranked, .suggestions) [aria-pressed=true]") ?? element;
    chosen.focus({ preventScroll: true });
    chosen.scrollIntoView({ block: "nearest" });
  };
  return { element, reveal };
}

/** The tag that the address names, or else the one that was searched for, or else the best. */
function firstChoice(tags) {
  const named = (name) => tags.find(({ tag }) => tag.toLowerCase() === name?.toLowerCase());
  return named(place().tag) ?? named(place().q) ?? tags[0];
}

function heading({ id, title, url, owner, location }, mute, onClose) {
  const facts = [title && `photo ${id}`, owner && `by ${owner}`, location && `${location.lat}, ${location.lon}`];
  return el(
    "header",
    {},
    el("h2", {}, text(title || id)),
    facts.filter(Boolean).map((fact) => el("span.quiet", {}, text(fact))),
    url && el("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, "Original"),
    mute,
    button(".close", "×", onClose, { ariaLabel: "Close" }),
  );
}

const scored = (tag, score) => [text(tag), el("small", {}, scoreText(score))];

function chipSection(selector, title, chips) {
  return el(selector, { hidden: !chips.length }, el("h3", {}, title), el("div.chips", {}, chips));
}

function suggestionsView(tags, onChoose) {
  const chips = tags.map((tag) => button(".chip", scored(tag.tag, tag.score), () => onChoose(tag)));
  return {
    element: chipSection("section.suggestions", "Suggested", chips),
    highlight: (chosen) => chips.forEach((chip, index) => (chip.ariaPressed = tags[index] === chosen)),
  };
}

function inferredView({ inferred = {} }, suggested) {
  const chips = Object.entries(inferred)
    .filter(([key]) => !suggested.some(({ tag }) => tag.toLowerCase() === key))
    .slice(0, SUGGESTIONS)
    .map(([q, probability]) => el("a.chip", { href: linkTo({ q }) }, scored(q, probability)));
  return chipSection("section.inferred", "Search also finds it by", chips);
}

function reasons({ tag, score, kind, removed, tallies, reasons }, photo, verdicts) {
  const votes = tallies.map(({ modality, votes, prior }) =>
    el("tr", {}, el("th", {}, modality), el("td", {}, `${votes}`), el("td", {}, prior.toFixed(1))),
  );
  const labels = el(
    "tr",
    {},
    ["", "votes", "by chance"].map((label) => el("th", {}, label)),
  );
  const outcome = score === null ? " has no score" : ` scores ${scoreText(score)}`;
  const notes = [
    `Its kind is ${kind}.`,
    removed && "It is removed from the photo’s tags.",
    storedNote(tag, score, photo),
  ];
  return [
    el("h4", {}, "Why ", el("b", {}, text(tag)), outcome),
    verdicts,
    el(
      "ul",
      {},
      reasons.map((reason) => el("li", {}, reason)),
    ),
    el("p.quiet", {}, notes.filter(Boolean).join(" ")),
    el("table", { hidden: !votes.length }, el("thead", {}, labels), el("tbody", {}, votes)),
    el("a", { href: linkTo({ q: tag }) }, "Search for this tag"),
  ];
}

/** This view counts the votes now, and a search uses the scores of when the photo was last ranked. */
function storedNote(tag, score, { ranked, removed = [] }) {
  const stored = [...(ranked ?? []), ...removed].find((scored) => scored.tag === tag);
  if (!stored || scoreText(stored.score) === scoreText(score)) return null;
  return `Search shows ${scoreText(stored.score)}, the score from when the photo was last ranked.`;
}
