// One search in two orders, side by side.

import { get } from "./api.js";
import { count, el, linkTo, scoreText, text } from "./dom.js";
import { picture } from "./tile.js";

const PAGE = 24;
const ORDERS = [
  { order: "match", title: "Plain tag match", hint: "Every photo with the tag counts the same" },
  { order: "relevance", title: "By relevance", hint: "Where the tag describes the photo best" },
];

export async function searchView(q, signal, onError) {
  const fetchPage = (offset) =>
    Promise.all(ORDERS.map(({ order }) => get("search", { q, order, offset, size: PAGE }, signal)));
  const first = await fetchPage(0);
  const found = first.at(-1);
  if (!found.total) return el("p.empty", {}, "No public photo has the tag ", el("b", {}, text(q)), ".");

  const grids = ORDERS.map(() => el("ol.grid"));
  const more = el("button.more", {}, "Show more");
  const add = (pages) => {
    pages.forEach(({ matches }, side) => grids[side].append(...matches.map((match) => hit(match, q, found.tags.length))));
    more.hidden = grids[1].children.length >= found.total;
  };
  more.onclick = async () => {
    more.disabled = true;
    await fetchPage(grids[1].children.length).then(add, onError);
    more.disabled = false;
  };
  add(first);
  const sides = ORDERS.map((order, side) => column(order, grids[side]));
  return el("div", {}, summary(found), el("div.sides", {}, sides), more);
}

function summary({ total, tags, matches, mixed }) {
  const unranked = matches.some(({ photo }) => !photo.ranked);
  return el(
    "p.summary",
    {},
    `${count(total, "photo")} tagged `,
    tags.flatMap((tag, index) => [index && " and ", el("b", {}, text(tag))]),
    unranked && el("span.warning", {}, "Some are not ranked yet: run tagrank rerank."),
    mixed && el("span.warning", {}, "They were ranked with different settings: let tagrank rerank finish."),
  );
}

function column({ order, title, hint }, grid) {
  return el(`section.side.${order}`, {}, el("header", {}, el("h2", {}, title), el("p.quiet", {}, hint)), grid);
}

function hit({ score, photo }, q, tags) {
  const badge = photo.ranked && el("span.badge", { "--share": score / tags }, scoreText(score));
  const link = el("a.hit", { href: linkTo(q, photo.id), title: photo.title || photo.id }, picture(photo), badge);
  link.dataset.id = photo.id;
  return el("li", {}, link);
}
