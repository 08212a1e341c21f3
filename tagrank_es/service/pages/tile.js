// A photo as a picture or, where it has none, as a coloured tile with its best tags.

import { key, request } from "./api.js";
import { el, text } from "./dom.js";

const ownRanking = (photo) => (photo.ranked ?? []).filter((tag) => tag.source === "user");

export function picture(photo) {
  const best = photo.ranked ? ownRanking(photo).map(({ tag }) => tag) : photo.tags;
  const words = best.length ? best.slice(0, 3) : [photo.title || photo.id];
  const frame = el("span.picture", { "--hue": hue(words[0]) });
  const showWords = () => frame.replaceChildren(el("span.words", {}, words.map(text)));
  if (photo.picture) {
    const image = el("img", { alt: photo.title || best.slice(0, 3).join(", "), onerror: showWords });
    frame.append(image);
    load(image, photo.picture).catch(showWords);
  } else {
    showWords();
  }
  return frame;
}

/** An <img> cannot send the key, so with one the bytes are fetched first. */
async function load(image, address) {
  if (key() && !address.startsWith("data:")) {
    image.src = URL.createObjectURL(await (await request(address)).blob());
    image.onload = () => URL.revokeObjectURL(image.src);
  } else {
    Object.assign(image, { loading: "lazy", src: address });
  }
}

function hue(word) {
  return [...word.toLowerCase()].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 360, 7);
}
