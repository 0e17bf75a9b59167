// The questions that wait, with the unlikely guesses and the rejected candidates behind a key each.
import { go } from "../address.js";
import { get } from "../api.js";
import { actions, button, empty } from "../parts/basics.js";
import { split } from "../parts/split.js";
import { counted } from "../words.js";
import { commitSwitch, stillOpen } from "./answering.js";
import { candidateCard, rejectedCard } from "./candidate.js";
import { draftingOffer, runButton } from "./drafting.js";
import { questionCard, subjectOf } from "./question.js";
import { failureNote } from "./queue.js";

const KINDS = {
  conflict: "two opposite rules",
  contradiction: "two notes that disagree",
  merge: "two notes that agree",
  passage: "a recurring passage",
  enforce: "a check",
  finding: "from the audit",
  "missing-line": "a lost line",
  "ignored-lesson": "an ignored lesson",
};

export async function load({ project, guesses, issues }) {
  const [questions, candidates, rejected, drafting] = await Promise.all([
    get("questions", { project, guesses }),
    get("candidates", { project }),
    get("candidates/rejected", { project }),
    get("drafting"),
  ]);
  return { questions, candidates, rejected, drafting, issues };
}

function itemOf(question, candidate, hasModel) {
  const { id, kind } = question;
  if (!candidate) {
    return {
      id,
      title: subjectOf(question),
      note: KINDS[kind] ?? kind.replaceAll("-", " "),
      data: question,
      card: () => questionCard(question),
    };
  }
  return {
    id,
    title: candidate.headline,
    note: [counted(candidate.sessions, "session"), candidate.written && " · already written"],
    group: candidate.asked ? undefined : "Less likely guesses",
    data: [question, hasModel],
    card: () => candidateCard(question, candidate, hasModel),
  };
}

const rejectedItem = (candidate) => ({
  id: candidate.id,
  title: candidate.headline,
  note: counted(candidate.sessions, "session"),
  group: "You said no",
  data: candidate,
  card: () => rejectedCard(candidate),
});

export function draw({ questions, candidates, rejected, drafting, issues }, address) {
  const hasModel = Boolean(drafting.model || drafting.offer);
  const byId = new Map(candidates.map((each) => [each.id, each]));
  const asked = stillOpen(questions).map((each) =>
    itemOf(each, each.kind === "candidate" && byId.get(each.id), hasModel),
  );
  const open = [...asked.filter((item) => !item.group), ...asked.filter((item) => item.group)];
  const items = [...open, ...(address.rejected ? rejected.map(rejectedItem) : [])];

  const toggle = (name, key, label, count, first) =>
    count > 0 &&
    button(`${label} (${count})`, () => go(address[name] ? { [name]: null } : { [name]: "1", id: first }), {
      key,
      "aria-pressed": String(Boolean(address[name])),
    });
  const guesses = candidates.filter((each) => !each.asked);
  const buttons = [
    toggle("guesses", "g", "More guesses", guesses.length, guesses[0]?.id),
    toggle("rejected", "x", "You said no", rejected.length, rejected[0]?.id),
    runButton(drafting),
  ];
  const failure = failureNote(issues, address.project);
  const advice = failure
    ? "That may be because of the failure above."
    : "New rules are found as your transcripts are read.";
  const body = items.length
    ? split(items, address, actions(buttons), commitSwitch())
    : empty("Nothing to review", advice, buttons);
  return [failure, draftingOffer(drafting), body];
}
