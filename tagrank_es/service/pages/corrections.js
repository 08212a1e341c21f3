// The buttons that confirm or reject a tag and mute an owner. Pressing one again undoes it.

import { send, service } from "./api.js";
import { button, el } from "./dom.js";
import { attempt } from "./status.js";

/** `correction` has a `verdict`, the `id` of a photo and, unless it mutes that photo's owner, a `tag`. */
export const correct = (correction, undo) => send(undo ? "DELETE" : "POST", "corrections", correction);

export function verdictButtons(id, tag, corrections) {
  const given = corrections.find((correction) => correction.tag?.toLowerCase() === tag.toLowerCase())?.verdict;
  return el(
    "div.verdicts",
    { hidden: !service.writable },
    toggle("Confirm", { verdict: "confirm", id, tag }, given === "confirm"),
    toggle("Reject", { verdict: "reject", id, tag }, given === "reject"),
  );
}

export function muteButton({ id }, corrections) {
  const isMuted = corrections.some(({ verdict }) => verdict === "mute");
  return service.writable && toggle("Mute the owner", { verdict: "mute", id }, isMuted);
}

function toggle(label, correction, isGiven) {
  const press = async () => {
    await correct(correction, isGiven);
    document.dispatchEvent(new Event("correction"));
  };
  return button(`.plain.${correction.verdict}`, label, () => attempt("correction", press), { ariaPressed: isGiven });
}
