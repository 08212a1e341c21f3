// Runs the page's work, and shows that it is under way or how it failed.

import { byId } from "./dom.js";
import { askForKey } from "./unlock.js";

const latest = new Map();
const failures = new Map();
let underWay = 0;

/** Runs `work(signal)`, and cancels the earlier work of the same kind. */
export async function attempt(kind, work) {
  latest.get(kind)?.abort();
  const controller = new AbortController();
  latest.set(kind, controller);
  failures.delete(kind);
  underWay += 1;
  showStatus();
  try {
    await work(controller.signal);
  } catch (error) {
    if (error.status === 401) askForKey();
    else if (error.name !== "AbortError") failures.set(kind, { error, work });
  }
  underWay -= 1;
  showStatus();
}

export function forgetFailures() {
  failures.clear();
  showStatus();
}

function showStatus() {
  // Nothing outside an open dialog can be clicked or heard.
  const holder = byId("photo").open ? byId("photo") : document.body;
  if (byId("status").parentElement !== holder) holder.append(byId("status"));
  const failure = [...failures.values()].at(-1);
  byId("busy").hidden = !underWay;
  byId("notice").hidden = !failure;
  byId("cause").textContent = failure ? `That did not work: ${failure.error.message}.` : "";
}

byId("retry").onclick = () => [...failures].forEach(([kind, { work }]) => attempt(kind, work));
byId("dismiss").onclick = forgetFailures;
