// A key presses the control that shows it, so the two cannot disagree.

const ARROWS = { ArrowRight: "j", ArrowLeft: "k" };

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("textarea, select, input:not([type=checkbox])")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const key = ARROWS[event.key] ?? event.key;
  const selector = `[data-key="${CSS.escape(key)}"]`;
  const control = document.querySelector(`article ${selector}`) ?? document.querySelector(selector);
  if (!control) return;
  event.preventDefault();
  // A key that is held down may move, but not answer.
  if (!event.repeat || key === "j" || key === "k") control.click();
}

export const listenForKeys = () => document.addEventListener("keydown", press);

// Gives each label the first letter of one of its words, or else any of its letters, that is still free.
export function keysFor(labels, reserved = "") {
  const taken = new Set(`jku${reserved}`);
  return labels.map((label) => {
    const letters = [...(label.toLowerCase().match(/\b[a-z]/g) ?? []), ...(label.toLowerCase().match(/[a-z]/g) ?? [])];
    const key = letters.find((letter) => !taken.has(letter));
    taken.add(key);
    return key;
  });
}
