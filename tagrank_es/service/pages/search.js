// One search, side by side: as a plain tag match, and as tagrank answers it.

import { amend, photoLink, place } from "./address.js";
import { get, service } from "./api.js";
import { button, count, el, scoreText, text } from "./dom.js";
import { attempt } from "./status.js";
import { picture } from "./tile.js";

const PAGE = 24;
const LARGEST_REQUEST = 4 * PAGE;
const MOST_SHOWN = 100 * PAGE;
const SIDES = [
  { order: "match", title: "Plain tag match", hint: "Every photo with the tag counts the same" },
  { order: "relevance", title: "By relevance", hint: "The best matches come first" },
];
const SOURCES = { title: "in title", description: "in description", image: "seen" };

export async function searchView({ q, tagged }, signal) {
  if (!q) return el("p.empty", {}, "No public photo has a tag yet.");
  const grids = SIDES.map(() => el("ol.grid"));
  const more = button(".more", "Show more", () => attempt("more", showMore));
  let shown = 0;

  async function addPage(size, cancel) {
    const query = { q, tagged: Boolean(tagged), offset: shown, size };
    const pages = await Promise.all(SIDES.map(({ order }) => get("search", { ...query, order }, cancel)));
    pages.forEach(({ matches }, side) => grids[side].append(...matches.map(hit)));
    shown += size;
    more.hidden = shown >= MOST_SHOWN || pages.every(({ total }) => total <= shown);
    return pages;
  }

  async function showMore(own) {
    await addPage(PAGE, AbortSignal.any([signal, own]));
    amend({ n: shown });
    const added = grids.map((grid) => grid.children[shown - PAGE]).findLast(Boolean);
    added?.firstChild.focus({ preventScroll: true });
  }

  const wanted = Math.max(Math.floor(place().n) || 0, PAGE);
  const pages = await addPage(Math.min(wanted, LARGEST_REQUEST), signal);
  while (shown < wanted && !more.hidden) await addPage(Math.min(wanted - shown, LARGEST_REQUEST), signal);
  const found = pages.at(-1);
  if (pages.every(({ total }) => !total)) return nothingFound(found, q, tagged);
  const sides = SIDES.map((side, number) => column(side, pages[number].total, grids[number]));
  return el("div", {}, summary(found, tagged), legend(), el("div.sides", {}, sides), more, !tagged && clauseView(q));
}

const listed = (words) => words.flatMap((word, index) => [index && " and ", el("b", {}, text(word))]);

function nothingFound({ missing }, q, tagged) {
  const start = tagged ? "No public photo is tagged " : "No public photo matches ";
  return el("p.empty", {}, start, listed(missing.length ? missing : [q]), ".");
}

function summary({ total, tags, missing, matches, mixed }, tagged) {
  const unranked = matches.some(({ photo }) => !photo.ranked);
  return el(
    "p.summary",
    {},
    `${count(total, "photo")} ${tagged ? "tagged" : "for"} `,
    listed(tags.filter((tag) => !missing.includes(tag))),
    missing.length && el("span.warning", {}, "Nothing matches ", listed(missing), "."),
    unranked && el("span.warning", {}, "Some are not ranked yet: run tagrank rerank."),
    mixed && el("span.warning", {}, "They were ranked with different settings: let tagrank rerank finish."),
  );
}

function legend() {
  const scale = service.probabilities ? "from 0 to 1" : `by ${service.method}`;
  return el(
    "p.legend.quiet",
    {},
    `A badge names the tag that matches a word, with that tag’s score on the photo, ${scale}. `,
    "A dashed badge means that the owner did not type the tag, and says where the match comes from.",
  );
}

function clauseView(q) {
  const json = el("pre", { tabIndex: 0 });
  const fill = async (signal) => (json.textContent = JSON.stringify(await get("clause", { q }, signal), null, 2));
  const ontoggle = () => json.textContent || attempt("clause", fill);
  return el(
    "details.clause.quiet",
    { ontoggle },
    el("summary", {}, "As a clause for your own Elasticsearch query"),
    json,
  );
}

function column({ order, title, hint }, total, grid) {
  const header = el("header", {}, el("h2", {}, title), el("p.quiet", {}, `${hint} · ${count(total, "photo")}`));
  return el(`section.side.${order}`, { tabIndex: -1, ariaLabel: title }, header, grid);
}

function hit({ photo, reasons }) {
  const badges = el(
    "span.badges",
    {},
    reasons.map((reason) => badge(reason, photo)),
  );
  const href = photoLink(photo.id, reasons.find(({ tag }) => tag)?.tag);
  const link = el("a.hit", { href, title: photo.title || photo.id }, picture(photo), badges);
  link.dataset.id = photo.id;
  return el("li", {}, link);
}

/** For a typed tag it shows the photo's own score, and not the rounded and rescaled one that search keeps. */
function badge({ word, source, tag, probability }, { ranked, removed = [] }) {
  const own = [...(ranked ?? []), ...removed].find((scored) => scored.tag === tag);
  const isGuess = source === "inferred" || source === "image";
  const score = isGuess ? scoreText(probability) : own && scoreText(own.score);
  const parts = [source !== "tag" && (SOURCES[source] ?? source), score]
    .filter(Boolean)
    .map((part) => el("span", {}, part));
  return el(`span.badge.from-${source}`, { "--share": probability }, text(tag ?? word), parts);
}
