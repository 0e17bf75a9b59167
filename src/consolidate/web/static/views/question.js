// A question of any kind, from its text, details and choices alone.
import { html } from "../dom.js";
import { keysFor } from "../keys.js";
import { actions, button, prose } from "../parts/basics.js";
import { diffStart, isQuoted, lines } from "../parts/lines.js";
import { wordingBox } from "../parts/wording.js";
import { capital, head, within } from "../words.js";
import { answer } from "./answering.js";

// Digits change the view.
const LABELS = { 1: "first", 2: "second" };
const FINDING_LABELS = { 1: "first stays", 2: "second stays", yes: "yes, mend it", no: "no, leave it" };

// What a question is about, for the list and the notice. Its text may only point to its details.
export function subjectOf({ kind, text, details }) {
  const sides = details.map((line) => line.text.match(/^\d\. (".*"), in /)?.[1]).filter(Boolean);
  if (kind === "conflict") return sides.join(" or ");
  return head((details[0] && isQuoted(details[0]) ? details[0].text : text).trim(), 160);
}

export function questionCard(question) {
  const { id, kind, project, text, details, choices, wordings } = question;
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
  // A title that leads into the details is followed by what it asks.
  const [, title, prompt] = text.match(/^(.*:) ([^:"]*\?)$/s) ?? [null, text];
  // A diff can be long, so the choices come before it and its caption.
  const start = diffStart(details);
  const cut = start < 0 ? details.length : start - (choices.includes("2") ? 1 : 0);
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
