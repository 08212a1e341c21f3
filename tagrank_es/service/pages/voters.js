// Each modality's voters as thumbnails, and how they voted on one tag.

import { photoLink } from "./address.js";
import { get } from "./api.js";
import { count, el, text } from "./dom.js";
import { picture } from "./tile.js";

const SHOWN = 15;
const ALIKE = {
  visual: "Look alike",
  text: "Similar words and tags",
  caption: "Similar caption",
  geo: "Similar surroundings",
  place: "Same spot",
  event: "Same occasion",
};

export async function votersView({ modalities }, signal) {
  const voting = modalities.filter(({ voters }) => voters.length);
  const strips = await Promise.all(voting.map((neighbours) => strip(neighbours, signal)));
  const content = strips.length ? strips.map(({ element }) => element) : el("p.quiet", {}, "No photo is like it.");
  return {
    element: el("section.voters", {}, el("h3", {}, "Voters: the most similar photos"), content),
    highlight: (tag) => strips.forEach(({ highlight }) => highlight(tag)),
  };
}

async function strip({ modality, weight, voters }, signal) {
  const nearest = new Map(voters.slice(0, SHOWN).map((voter) => [voter.id, voter]));
  const ids = [...nearest.keys()].map((id) => ["id", id]);
  const tiles = (await get("photos", ids, signal)).map((photo) => {
    const voter = nearest.get(photo.id);
    const title = `${photo.title || photo.id}, similarity ${voter.similarity.toFixed(2)}`;
    return { voter, link: el("a.voter", { href: photoLink(photo.id), title }, picture(photo)) };
  });
  const votes = el("span.votes");
  const facts = [modality, count(voters.length, "voter"), weight !== null && `weight ${weight.toFixed(2)}`];
  const heading = [el("b", {}, ALIKE[modality]), el("span.quiet", {}, facts.filter(Boolean).join(" · ")), votes];
  return {
    element: el("div.strip", {}, el("p", {}, heading), el("div.faces", {}, ...tiles.map(({ link }) => link))),
    highlight({ tag }) {
      const agreeing = voters.filter(({ tags }) => tags.includes(tag)).length;
      votes.replaceChildren(`${agreeing} of ${voters.length} have `, el("b", {}, text(tag)));
      for (const { voter, link } of tiles) link.classList.toggle("agrees", voter.tags.includes(tag));
    },
  };
}
