// One photo: its tags in both orders, the reasons for a score, suggestions and voters.

import { Refusal, get } from "./api.js";
import { el, linkTo, scoreText, text } from "./dom.js";
import { ordersView } from "./orders.js";
import { picture } from "./tile.js";
import { votersView } from "./voters.js";

const SUGGESTIONS = 8;

export async function photoView(id, q, signal) {
  const [[photo], explanation] = await Promise.all([get("photos", { id }, signal), explain(id, signal)]);
  if (!photo) throw new Refusal(404, "the photo has just been removed");
  const suggested = explanation.tags.filter(({ source }) => source === "suggested");
  const listed = explanation.tags.filter(({ source }) => source !== "suggested");
  const orders = ordersView(photo.tags, listed, explanation.method === "learned", choose);
  const voters = await votersView(explanation, q, signal);
  const offers = suggested.map((tag) =>
    el("button.chip", { onclick: () => choose(tag) }, text(tag.tag), el("small", {}, scoreText(tag.score))),
  );
  const why = el("section.why", { ariaLive: "polite", hidden: !explanation.tags.length });

  function choose(tag) {
    orders.highlight(tag);
    voters.highlight(tag);
    offers.forEach((offer, index) => (offer.ariaPressed = suggested[index] === tag));
    why.replaceChildren(...reasons(tag));
  }
  const searched = listed.find(({ tag }) => tag.toLowerCase() === q?.trim().toLowerCase());
  if (explanation.tags.length) choose(searched ?? listed[0] ?? suggested[0]);

  const suggestions = el("section.suggestions", {}, el("h3", {}, "Suggested"), el("div.chips", {}, offers));
  return el(
    "article",
    { tabIndex: -1 },
    heading(photo, q),
    el("div.subject", {}, picture(photo), offers.length && suggestions),
    listed.length ? orders.element : el("p.quiet", {}, "This photo has no tags."),
    why,
    voters.element,
  );
}

/** Not every method suggests. */
function explain(id, signal) {
  return get("explain", { id, suggest: SUGGESTIONS }, signal).catch((error) => {
    if (error.status !== 400) throw error;
    return get("explain", { id, suggest: 0 }, signal);
  });
}

function heading({ id, title, url, owner, location }, q) {
  const facts = [title && id, owner && `by ${owner}`, location && `${location.lat}, ${location.lon}`];
  return el(
    "header",
    {},
    el("h2", {}, text(title || id)),
    facts.filter(Boolean).map((fact) => el("span.quiet", {}, text(fact))),
    url && el("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, "Original"),
    el("a.close", { href: linkTo(q), ariaLabel: "Close" }, "×"),
  );
}

function reasons({ tag, score, tallies, reasons }) {
  const votes = tallies.map(({ modality, votes, prior }) =>
    el("tr", {}, el("th", {}, modality), el("td", {}, `${votes}`), el("td", {}, prior.toFixed(1))),
  );
  const labels = el("tr", {}, ...["", "votes", "by chance"].map((label) => el("th", {}, label)));
  const verdict = score === null ? " has no score" : ` scores ${scoreText(score)}`;
  return [
    el("h4", {}, "Why ", el("b", {}, text(tag)), verdict),
    el("ul", {}, ...reasons.map((reason) => el("li", {}, reason))),
    el("table", { hidden: !votes.length }, el("thead", {}, labels), el("tbody", {}, votes)),
    el("a", { href: linkTo(tag) }, "Search for this tag"),
  ];
}
