// A question of any kind, from its text, details and choices alone.
import { html } from "../dom.js";
import { keysFor } from "../keys.js";
import { actions, button, prose } from "../parts/basics.js";
import { lines } from "../parts/lines.js";
import { wordingBox } from "../parts/wording.js";
import { capital, head, within } from "../words.js";
import { answer } from "./answering.js";

// Digits change the view.
const LABELS = { 1: "first", 2: "second" };
const FINDING_LABELS = { 1: "first stays", 2: "second stays", yes: "yes, mend it", no: "no, leave it" };

export const subjectOf = ({ subject }) => head(subject, 160);

export function questionCard(question) {
  const { id, kind, project, title, prompt, details, choices, wordings } = question;
  const labels = choices.map((choice) => capital((kind === "finding" ? FINDING_LABELS : LABELS)[choice] ?? choice));
  const editor = html("div");
  const send = (choice, label, box) => answer(question, choice, `${label}: ${subjectOf(question)}`, box);

  function edit(choice, label) {
    const submit = () => send(choice, label, box);
    const box = wordingBox({ project, id: `${id}-${choices.indexOf(choice)}`, text: wordings[choice], submit });
    const buttons = actions(
      button("Save", submit, { class: "primary" }),
      button("Cancel", () => editor.replaceChildren()),
    );
    editor.replaceChildren(html("h3", {}, "The rule"), box.element, buttons);
    box.focus();
  }

  const keys = keysFor(labels);
  const buttons = choices.map((choice, at) =>
    button(labels[at], () => (choice in wordings ? edit : send)(choice, labels[at]), { key: keys[at] }),
  );
  // A diff can be long, so the choices come before it and its caption.
  const start = details.findIndex((line) => line.role === "diff");
  const cut = start < 0 ? details.length : start - (details[start - 1].role === "caption" ? 1 : 0);
  return html(
    "article",
    { class: "card" },
    html("h2", {}, prose(within(project, title))),
    lines(details.slice(0, cut), project),
    actions(prompt && html("b", {}, prompt), buttons),
    editor,
    lines(details.slice(cut), project),
  );
}
