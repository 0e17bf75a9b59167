// What the foot of the page says: the last change, what failed, and passing hints.
import { html, refill } from "./dom.js";
import { button, prose } from "./parts/basics.js";
import { shortName, within } from "./words.js";

const HINT_MS = 3000;
const [failure, notice, hint] = ["failure", "notice", "hint"].map((id) => document.getElementById(id));
let fading;

function message(text, project, ...buttons) {
  const where = project && html("b", { title: project }, `${shortName(project)}: `);
  const close = button("×", clearNotices, { "aria-label": "Dismiss", "data-key": "Escape", class: "quiet" });
  return html("div", { class: "message" }, html("p", {}, where, prose(within(project, text))), buttons, close);
}

export const notify = (text, project, undo) =>
  refill(notice, () => text && message(text, project, undo && button("Undo", undo)));

// It stays while later saves succeed, so that none of them hides it.
export const complain = (text, project) => failure.append(message(text, project));

export const showSaving = () => refill(notice, () => html("div", { class: "message busy" }, html("p", {}, "Saving…")));

export function showHint(text) {
  refill(hint, () => html("div", { class: "message" }, html("p", {}, text)));
  clearTimeout(fading);
  fading = setTimeout(() => hint.replaceChildren(), HINT_MS);
}

export function clearNotices() {
  for (const each of [failure, notice, hint]) each.replaceChildren();
}
