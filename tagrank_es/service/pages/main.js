// Draws the view that the address names.

import { get, hasKey, setKey } from "./api.js";
import { byId, count, el, linkTo, place, text } from "./dom.js";
import { photoView } from "./photo.js";
import { searchView } from "./search.js";

const [dialog, unlock] = [byId("photo"), byId("unlock")];
const running = { search: new AbortController(), photo: new AbortController() };
let about = null;
let searched = null;

async function draw() {
  byId("notice").replaceChildren();
  try {
    about ??= describe(await get("about", {}));
    const q = place().get("q") || about.subjects[0];
    await Promise.all([drawSearch(q), drawPhoto(place().get("id"), q)]);
  } catch (error) {
    report(error);
  }
}

function describe(found) {
  const where = found.engine === "memory" ? "in memory" : "in Elasticsearch";
  byId("about").textContent = `${count(found.photos, "photo")} ${where} · ${found.method}`;
  byId("common").replaceChildren(...found.subjects.map((tag) => el("a.chip", { href: linkTo(tag) }, text(tag))));
  return found;
}

/** Runs `work`, and drops the earlier work of its kind, so that a slow answer never replaces a newer one. */
async function latest(kind, work) {
  running[kind].abort();
  const { signal } = (running[kind] = new AbortController());
  try {
    await work(signal);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

async function drawSearch(q) {
  if (q === searched) return;
  const results = byId("results");
  searched = null;
  byId("query").value = q ?? "";
  for (const chip of byId("common").children) chip.ariaCurrent = chip.textContent === q;
  results.ariaBusy = true;
  await latest("search", async (signal) => {
    const view = q ? await searchView(q, signal, report) : el("p.empty", {}, "No public photo has a tag yet.");
    signal.throwIfAborted();
    results.replaceChildren(view);
    results.ariaBusy = false;
    searched = q;
  });
}

function drawPhoto(id, q) {
  return latest("photo", async (signal) => {
    if (!id) return dialog.close();
    const view = await photoView(id, q, signal);
    signal.throwIfAborted();
    dialog.replaceChildren(view);
    if (!dialog.open) dialog.showModal();
    view.focus();
    dialog.scrollTop = 0;
  });
}

function report(error) {
  dialog.close();
  if (error.status !== 401) return byId("notice").replaceChildren(`That did not work: ${error.message}.`);
  if (hasKey()) byId("unlock-hint").textContent = "That key was not accepted.";
  if (!unlock.open) unlock.showModal();
}

function go(link) {
  if (link === location.hash) draw();
  else location.hash = link;
}

byId("search").onsubmit = (event) => {
  event.preventDefault();
  searched = null;
  go(linkTo(byId("query").value.trim()));
};
unlock.onsubmit = (event) => {
  event.preventDefault();
  setKey(byId("key").value.trim());
  byId("key").value = "";
  unlock.close();
  draw();
};
dialog.oncancel = () => go(linkTo(place().get("q")));
dialog.onclick = ({ target }) => {
  if (target === dialog) dialog.oncancel(); // A click on the backdrop.
};
addEventListener("hashchange", draw);
draw();
