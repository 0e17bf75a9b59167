// A question of any kind other than a candidate, from its text, details and choices alone.
import { post } from "./api.js";
import { html, keysOf } from "./dom.js";

export function otherQuestion(question, act, undo) {
  const drafts = Object.values(question.wordings);
  const wording = drafts.length > 0 && html("input", { value: drafts[0], "aria-label": "The wording", maxlength: 2000 });
  const answer = (choice) =>
    act(async () => {
      const text = choice in question.wordings ? wording.value : undefined;
      return (await post(`questions/${question.id}/answer`, { project: question.project }, { choice, text })).outcome;
    });
  const actions = [...question.choices.map((choice) => [choice[0], choice, () => answer(choice)]), ["u", "undo", undo]];
  const styles = { hint: "soft", warning: "bad" };
  return {
    keys: keysOf(actions),
    element: html(
      "article",
      { class: "card" },
      html("h2", {}, question.text),
      question.details.map((line) => html("p", { class: styles[line.style] }, line.text)),
      wording,
      html(
        "div",
        { class: "actions" },
        actions.map(([key, label, click]) => html("button", { click }, html("kbd", {}, key), label[0].toUpperCase() + label.slice(1))),
      ),
    ),
  };
}
