// Asks for the service's key. Once it is given, the document gets an "unlock" event.

import { key, setKey } from "./api.js";
import { byId } from "./dom.js";

const dialog = byId("unlock");

export function askForKey() {
  if (key()) byId("unlock-hint").textContent = "That key was not accepted.";
  byId("locked").hidden = false; // It is what remains if the dialog is dismissed.
  if (!dialog.open) dialog.showModal();
}

byId("enter-key").onclick = askForKey;
dialog.onsubmit = (event) => {
  event.preventDefault();
  setKey(byId("key").value.trim());
  byId("key").value = "";
  byId("locked").hidden = true;
  dialog.close();
  document.dispatchEvent(new Event("unlock"));
};
