// Changes go to the server one at a time, in the order given, while the page stays free to use.
import { address, go } from "./address.js";
import { post } from "./api.js";
import { clearNotices, complain, notify, showHint, showSaving } from "./notices.js";

// Nobody reads a question in less, so a change within it is a double press.
const HOLD_MS = 500;
let last = Promise.resolve();
let unsaved = 0;
let stale = 0;
let reloaded;
let hold;
let reload;

export const afterEachSave = (callback) => (reload = callback);

export const saved = () => last;

// Whether a change has been made that the page does not show yet.
export const isStale = () => stale > 0;

export function holdAnswers() {
  clearTimeout(hold);
  document.body.classList.add("held");
  hold = setTimeout(() => document.body.classList.remove("held"), HOLD_MS);
}

// `work` returns the notice. This returns null for a double press, and otherwise a promise of whether it went well,
// which is kept once the page shows the change.
export function save(project, work, { undoable = true } = {}) {
  if (document.body.classList.contains("held")) {
    showHint("That came too soon to be meant for what is on screen now, so it was not counted.");
    return null;
  }
  holdAnswers();
  return enqueue(project, work, undoable);
}

export async function undo(project) {
  let undone;
  const work = async () => {
    undone = await post("undo", { project });
    return `Undid ${undone.text}.`;
  };
  if (await enqueue(project, work, false)) reveal(project, undone.id);
}

// Selects an item, but never takes the person away from a box that they are typing in.
export function reveal(project, id) {
  if (address().project === project && !document.activeElement.matches("textarea")) go({ id });
}

async function enqueue(project, work, undoable) {
  if (!unsaved++) {
    clearNotices();
    reloaded = Promise.withResolvers();
  }
  const { promise, resolve } = reloaded;
  showSaving();
  countStale(1);
  last = last.then(async () => {
    const text = await work().catch((error) => complain(error.message, project));
    if (!--unsaved) {
      notify(text, project, undoable && (() => undo(project)));
      // Also after a failure, since a change can be saved although its file could not be written.
      resolve(reload());
    }
    return text !== undefined;
  });
  const [isSaved] = await Promise.all([last, promise]);
  countStale(-1);
  return isSaved;
}

function countStale(change) {
  stale += change;
  document.body.classList.toggle("busy", stale > 0);
}

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
