// Changes go to the server one at a time, in the order given, while the page stays free to use.
import { address, note } from "./address.js";
import { post } from "./api.js";
import { clearNotices, complain, notify, showHint, showSaving } from "./notices.js";

// Nobody reads a question in less, so a change within it is a double press.
const HOLD_MS = 500;
let last = Promise.resolve();
let unsaved = 0;
let hold;
let reload;

export const afterEachSave = (callback) => (reload = callback);

export const saved = () => last;

export const isSaving = () => unsaved > 0;

export function holdAnswers() {
  clearTimeout(hold);
  document.body.classList.add("held");
  hold = setTimeout(() => document.body.classList.remove("held"), HOLD_MS);
}

// `work` returns the notice. This returns null for a double press, and otherwise a promise of whether it went well.
export function save(project, work, { undoable = true } = {}) {
  if (document.body.classList.contains("held")) {
    showHint("That came too soon to be meant for what is on screen now, so it was not counted.");
    return null;
  }
  holdAnswers();
  return enqueue(project, work, undoable);
}

export function undo(project) {
  const work = async () => {
    const undone = await post("undo", { project });
    if (address().project === project) note({ id: undone.id });
    return `Undid ${undone.text}.`;
  };
  enqueue(project, work, false);
}

function enqueue(project, work, undoable) {
  if (!unsaved++) clearNotices();
  showSaving();
  last = last.then(async () => {
    const text = await work().catch((error) => complain(error.message, project));
    // Also after a failure, since a change can be saved although its file could not be written.
    await reload();
    if (!--unsaved) notify(text, project, undoable && (() => undo(project)));
    return text !== undefined;
  });
  return last;
}

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
