// Answering a question. The next one shows at once, and one whose answer fails comes back with its wording.
import { address, go } from "../address.js";
import { get, post } from "../api.js";
import { html } from "../dom.js";
import { isStale, reveal, save } from "../saving.js";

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

// An answer that follows close on another counts only if the question is still the one that was read.
async function requireUnchanged({ id, kind, text, choices }, project) {
  // A finding's text shifts with its line, and the server compares its words.
  if (kind === "finding") return;
  const now = await get(`questions/${id}`, { project });
  if (now.text !== text || choices.some((choice) => !now.choices.includes(choice))) {
    throw new Error(`Your last answer changed this question, so it is asked again: ${now.text}`);
  }
}

// `work` returns the notice.
export async function settle(question, work) {
  const { project } = address();
  const mayHaveChanged = isStale();
  const saving = save(project, async () => {
    if (mayHaveChanged) await requireUnchanged(question, project);
    return work();
  });
  if (!saving) return;
  onTheirWay.add(keyOf(question));
  go({});
  const isSaved = await saving;
  onTheirWay.delete(keyOf(question));
  go({});
  if (!isSaved) reveal(project, question.id);
}

// `said` opens the notice, and `box` holds the wording, if the choice takes one.
export async function answer(question, choice, said, box) {
  const { project } = address();
  const typed = box?.element.value;
  const given = { choice, text: box?.edited() ?? question.wordings[choice], commit: commits() };
  let next = [];
  await settle(question, async () => {
    const reply = await post(`questions/${question.id}/answer`, { project }, given);
    box?.forget(typed);
    next = reply.ask_next;
    if (choice === "ask each") askedApart.set(keyOf(question), next);
    return [said, reply.outcome].filter(Boolean).join("\n");
  });
  if (next.length) reveal(project, next[0].id);
}
