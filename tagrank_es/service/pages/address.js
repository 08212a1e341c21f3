// The page's state is in its address, so that every view has a link and survives Reload and Back.
// Its parts are `q`, `tagged` and `n` for a search, `view` for the review, and `id` and `tag` for a photo.
// removal.js adds the options that are being tried.

let redraw = () => {};
let closingTo = null;

export const place = (link = location.hash) => Object.fromEntries(new URLSearchParams(link.slice(1)));

export const linkTo = (parts) => `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`;

/** A photo opens over the list that is shown. */
export const photoLink = (id, tag) => linkTo({ ...place(), id, tag });

/** How many history entries have been added by opening photos over the present list. */
const openedPhotos = () => history.state?.photos ?? 0;

/** Draws even where the address stays the same, since that is how one asks again after a failure. */
export function go(link) {
  const { id, tag } = place(link);
  const address = id ? photoLink(id, tag) : link;
  const state = id ? { photos: openedPhotos() + 1, scroll: scrollY } : null;
  if (address !== location.hash) history.pushState(state, "", address);
  redraw();
}

/** Notes a small change of the view in the address, without a step for Back. */
export function amend(parts) {
  history.replaceState(history.state, "", linkTo({ ...place(), ...parts }));
}

/** Goes back past the opened photos, so that Back does not open them again. */
export function leavePhoto() {
  closingTo = photoLink();
  if (openedPhotos()) history.go(-Math.min(openedPhotos(), history.length - 1));
  else arrive();
}

export const restoreScroll = () => scrollTo(0, history.state?.scroll ?? 0);

function arrive() {
  if (closingTo) history.replaceState(history.state, "", closingTo);
  closingTo = null;
  redraw();
}

function followLink(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.getAttribute("href"));
}

/** Calls `draw` whenever the address is to be shown. */
export function followAddress(draw) {
  redraw = draw;
  history.scrollRestoration = "manual"; // The browser would try before the photos have come.
  addEventListener("scrollend", () => history.replaceState({ ...history.state, scroll: scrollY }, ""));
  addEventListener("popstate", arrive);
  addEventListener("click", followLink);
  draw();
}
