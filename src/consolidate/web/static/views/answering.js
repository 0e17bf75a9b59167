// Answering a question. The next one shows at once, and one whose answer fails comes back with its wording.
import { address, go, note } from "../address.js";
import { get, post } from "../api.js";
import { html } from "../dom.js";
import { holdAnswers, isSaving, save } from "../saving.js";

const onTheirWay = new Set();
const askedApart = new Map();
const keyOf = (question) => `${question.project} ${question.id}`;
const commits = () => sessionStorage.getItem("commit") === "true";

export const stillOpen = (questions) =>
  questions.flatMap((each) => askedApart.get(keyOf(each)) ?? [each]).filter((each) => !onTheirWay.has(keyOf(each)));

export function commitSwitch() {
  const change = (event) => sessionStorage.setItem("commit", event.target.checked);
  const box = html("input", { type: "checkbox", id: "commit", checked: commits() && "", change });
  return html("label", { class: "soft" }, box, "Commit each yes to git");
}

// An answer that waited behind another counts only if the question is still the one that was read.
async function requireUnchanged({ id, project, text, choices }) {
  const now = (await get("questions", { project, guesses: "1" })).find((each) => each.id === id);
  if (now && (now.text !== text || choices.some((choice) => !now.choices.includes(choice)))) {
    throw new Error(`Your last answer changed this question, so it is asked again: ${now.text}`);
  }
}

// `work` returns the notice.
export async function settle(question, work) {
  const { project } = address();
  const isQueued = isSaving();
  const saving = save(project, async () => {
    // A finding's text shifts with its line, and the server checks its words.
    if (isQueued && question.kind !== "finding") await requireUnchanged(question);
    return work();
  });
  if (!saving) return;
  onTheirWay.add(keyOf(question));
  go({});
  const isSaved = await saving;
  onTheirWay.delete(keyOf(question));
  if (!isSaved) showNext(project, question.id);
  go({});
}

// The person is never taken away from a box that they are typing in.
function showNext(project, id) {
  const here = address();
  if (
    !["review", "audit"].includes(here.view) ||
    here.project !== project ||
    document.activeElement.matches("textarea")
  )
    return;
  note({ id });
  holdAnswers();
}

// `said` opens the notice, and `box` holds the wording, if the choice takes one.
export function answer(question, choice, said, box) {
  const typed = box?.element.value;
  const given = { choice, text: box?.edited() ?? question.wordings[choice], commit: commits() };
  const { project } = address();
  settle(question, async () => {
    const route = question.kind === "finding" ? "audit" : "questions";
    const reply = await post(`${route}/${encodeURIComponent(question.id)}/answer`, { project }, given);
    box?.forget(typed);
    if (choice === "ask each") askedApart.set(keyOf(question), reply.ask_next);
    if (reply.ask_next.length) showNext(project, reply.ask_next[0].id);
    return [said, reply.outcome].filter(Boolean).join("\n");
  });
}
