// A box for a rule's words. What is typed is kept for this tab until it is saved, whatever is shown meanwhile.
import { html } from "../dom.js";

const MAX_LENGTH = 2000;
const nameOf = (project, id) => `wording ${project} ${id}`;

export const hasDraft = (project, id) => sessionStorage.getItem(nameOf(project, id)) !== null;

export function wordingBox({ project, id, text, submit, changed, label = "The rule's wording" }) {
  const name = nameOf(project, id);
  const element = html("textarea", { id: `wording-${id}`, rows: 1, maxlength: MAX_LENGTH, "aria-label": label });
  element.value = sessionStorage.getItem(name) ?? text;
  const keep = () => {
    if (element.value === text) sessionStorage.removeItem(name);
    else sessionStorage.setItem(name, element.value);
    changed?.();
  };
  element.addEventListener("input", keep);
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) submit();
  });
  return {
    element,
    // Undefined while it is as it was.
    edited: () => (element.value === text ? undefined : element.value),
    set(value) {
      element.value = value;
      // The card may have been drawn again while a model was at work.
      (document.getElementById(element.id) ?? element).value = value;
      keep();
    },
    focus() {
      element.focus();
      element.setSelectionRange(element.value.length, element.value.length);
    },
    // What was typed since the save began stays.
    forget(sent) {
      if (sessionStorage.getItem(name) === sent) sessionStorage.removeItem(name);
    },
  };
}
