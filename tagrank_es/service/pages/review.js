// The review: doubtful tags one at a time, the most useful first, and what training on the verdicts would gain.

import { photoLink } from "./address.js";
import { get, service } from "./api.js";
import { correct } from "./corrections.js";
import { button, byId, count, el, scoreText, text } from "./dom.js";
import { gainView } from "./gain.js";
import { attempt } from "./status.js";
import { picture } from "./tile.js";

const BATCH = 50;
const UPCOMING = 8;

export async function reviewView(signal) {
  const queue = await get("review", { size: BATCH }, signal);
  const done = []; // Each with its `verdict`, unless it was skipped.
  const card = el("div.question", { ariaLive: "polite" });
  const upcoming = el("ol.upcoming", { ariaLabel: "The next photos" });
  const progress = el("p.quiet");
  const gain = gainView(signal);
  let isSaving = false;

  async function answer(verdict) {
    const [doubt] = queue;
    if (!doubt || (verdict && !service.writable)) return;
    if (verdict) await correct({ verdict, id: doubt.photo.id, tag: doubt.tag });
    done.push({ ...queue.shift(), verdict });
    if (!queue.length && done.some(({ verdict }) => verdict)) gain.estimate();
  }
  async function undo() {
    if (!done.length) return;
    const { verdict, photo, tag } = done.at(-1);
    if (verdict) await correct({ verdict, id: photo.id, tag }, true);
    queue.unshift(done.pop());
  }
  /** A key that is pressed while a verdict is being saved would judge a photo that was never seen. */
  function act(action) {
    if (isSaving) return;
    attempt("correction", async () => {
      isSaving = true;
      await action().finally(() => (isSaving = false));
      draw();
    });
  }
  function draw() {
    card.replaceChildren(...(queue.length ? question(queue[0]) : [finished(done.length)]));
    upcoming.replaceChildren(...queue.slice(1, UPCOMING + 1).map(({ photo }) => el("li", {}, picture(photo))));
    progress.textContent = `${count(done.filter(({ verdict }) => verdict).length, "verdict")} given, ${queue.length} to go`;
  }

  const actions = [
    { key: "y", label: "Yes", style: ".confirm", writes: true, run: () => answer("confirm") },
    { key: "n", label: "No", style: ".reject", writes: true, run: () => answer("reject") },
    { key: "s", label: "Skip", style: "", run: () => answer() },
    { key: "u", label: "Undo", style: "", run: undo },
  ];
  const buttons = actions.map(({ key, label, style, writes, run }) =>
    button(`.plain${style}`, [label, el("kbd", {}, key)], () => act(run), { disabled: writes && !service.writable }),
  );
  const press = ({ key }) => buttons[actions.findIndex((action) => action.key === key.toLowerCase())]?.click();
  addEventListener("keydown", (event) => isShortcut(event) && press(event), { signal });
  draw();
  const readOnly = !service.writable && el("p.warning", {}, "To give verdicts, start the service with --allow-writes.");
  const review = el("section.side", {}, readOnly, card, el("div.verdicts.answers", {}, buttons, progress), upcoming);
  return el("div.review", {}, review, gain.element);
}

function isShortcut({ target, repeat, ctrlKey, metaKey, altKey }) {
  return !(repeat || ctrlKey || metaKey || altKey || target.closest("input, dialog") || byId("photo").open);
}

function question({ photo, tag, score }) {
  const others = photo.tags.filter((other) => other !== tag);
  return [
    picture(photo),
    el(
      "div",
      {},
      el("h2", {}, "Does ", el("b", {}, text(tag)), " describe this photo?"),
      el("p.quiet", {}, `It scores ${scoreText(score)} now.`),
      photo.title && el("p", {}, "Title: ", text(photo.title)),
      others.length &&
        el(
          "p.others",
          {},
          "Other tags: ",
          others.flatMap((other, index) => [index && ", ", text(other)]),
        ),
      el("a", { href: photoLink(photo.id, tag) }, "See the reasons and the voters"),
    ),
  ];
}

function finished(seen) {
  const more = button(".plain", "Review more", () => location.reload());
  return seen ? el("p.empty", {}, "These are done. ", more) : el("p.empty", {}, "No tag is in doubt.");
}
