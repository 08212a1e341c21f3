// Draws the view that the address names: a search or the review, and perhaps one photo over it.

import { followAddress, go, leavePhoto, linkTo, place, restoreScroll } from "./address.js";
import { get, service } from "./api.js";
import { byId, count, el, text } from "./dom.js";
import { photoView } from "./photo.js";
import { reviewView } from "./review.js";
import { searchView } from "./search.js";
import { attempt, forgetFailures } from "./status.js";

const [dialog, results] = [byId("photo"), byId("results")];
let shownList = null;

function draw() {
  forgetFailures();
  attempt("page", async (signal) => {
    if (!service.version) describe(await get("about", {}, signal));
    const { q = service.subjects[0], tagged, view, id } = place();
    drawList({ q, tagged, view });
    drawPhoto(id);
  });
}

function describe(about) {
  Object.assign(service, about);
  const where = about.engine === "memory" ? "in memory" : "in Elasticsearch";
  byId("about").textContent = `${count(about.photos, "photo")} ${where} · ${about.method}`;
  byId("common").replaceChildren(...about.subjects.map((q) => el("a.chip", { href: linkTo({ q }) }, text(q))));
}

function drawList(list) {
  if (linkTo(list) === shownList) return;
  shownList = null;
  showControls(list);
  attempt("list", async (signal) => {
    results.ariaBusy = true;
    try {
      results.replaceChildren(await (list.view === "review" ? reviewView(signal) : searchView(list, signal)));
      shownList = linkTo(list);
      restoreScroll();
    } finally {
      if (!signal.aborted) results.ariaBusy = false;
      if (!signal.aborted && !shownList) results.replaceChildren(); // They belong to an earlier search.
    }
  });
}

function showControls({ q = "", tagged, view }) {
  byId("query").value = view ? "" : q;
  byId("tagged").checked = Boolean(tagged);
  byId("common").hidden = Boolean(view);
  for (const chip of byId("common").children) chip.ariaCurrent = chip.textContent === q;
}

function drawPhoto(id) {
  if (!id) dialog.close();
  attempt("photo", async (signal) => {
    if (!id) return;
    const { element, reveal } = await photoView(id, closePhoto, signal);
    byId("photo-view").replaceChildren(element);
    if (!dialog.open) dialog.showModal();
    dialog.scrollTop = 0;
    reveal();
  });
}

function closePhoto() {
  dialog.close();
  leavePhoto();
}

function search(event) {
  event.preventDefault();
  shownList = null;
  go(linkTo({ q: byId("query").value.trim(), tagged: byId("tagged").checked }));
}

byId("search").onsubmit = byId("tagged").onchange = search;
byId("skip").onclick = (event) => {
  event.preventDefault();
  (results.querySelector(".relevance") ?? results).focus();
};
dialog.oncancel = closePhoto;
dialog.onclick = ({ target }) => {
  if (target === dialog) closePhoto(); // A click on the backdrop.
};
document.addEventListener("unlock", draw);
document.addEventListener("correction", () => {
  if (!place().view) shownList = null; // A review keeps its place.
  draw();
});
followAddress(draw);
