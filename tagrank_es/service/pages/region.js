// The salient region of a picture, and the part that the chosen tag names, drawn over it.

import { get, service } from "./api.js";
import { el, svg, text } from "./dom.js";
import { attempt } from "./status.js";

export function regionView({ id, picture }, frame, signal) {
  const element = el("p.quiet.region-note", { hidden: !service.regions || !picture?.startsWith("v1/") });
  if (element.hidden) return { element, highlight() {} };
  const image = frame.querySelector("img");
  const loaded = new Promise((resolve) => ["load", "error"].forEach((type) => image.addEventListener(type, resolve)));
  let salient = null;

  async function draw(tag, own) {
    const cancel = AbortSignal.any([signal, own]);
    frame.querySelector(".region")?.remove();
    element.replaceChildren();
    salient ??= await get("region", { id }, cancel);
    const [named] = await Promise.all([get("region", { id, tag }, cancel), loaded]);
    cancel.throwIfAborted();
    frame.append(overlay(salient, named, image.naturalWidth, image.naturalHeight));
    const finding = named ? "The bright part is where the model sees " : "In no one part does the model see ";
    element.replaceChildren(finding, el("b", {}, text(tag)), ". The dashed box is the salient region.");
  }
  return { element, highlight: ({ tag }) => attempt("region", (own) => draw(tag, own)) };
}

/** It has the image's own proportions, so it lies on the image however that fits its frame. */
function overlay(salient, named, width, height) {
  const rectangle = ([left, top, right, bottom], more) =>
    svg("rect", {
      x: left * width,
      y: top * height,
      width: (right - left) * width,
      height: (bottom - top) * height,
      ...more,
    });
  const shade = (weight, x, y, side) =>
    rectangle(
      [x, y, x + 1, y + 1].map((edge) => edge / side),
      { opacity: 1 - weight },
    );
  const shades = (named?.weights ?? []).flatMap((row, y) => row.map((weight, x) => shade(weight, x, y, row.length)));
  return svg(
    "svg",
    { class: "region", viewBox: `0 0 ${width} ${height}`, "aria-hidden": true },
    svg("svg", { width, height }, svg("g", { filter: `blur(${width / 40}px)` }, ...shades)),
    rectangle(salient.box, { class: "salient" }),
    named ? rectangle(named.box, { class: "named" }) : "",
  );
}
