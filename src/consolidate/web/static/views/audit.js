// The instruction files: what each tool loads and what that costs, and each finding with the diff that mends it.
import { get } from "../api.js";
import { html } from "../dom.js";
import { badge, empty, fold, soft } from "../parts/basics.js";
import { split } from "../parts/split.js";
import { capital, counted, within } from "../words.js";
import { stillOpen } from "./answering.js";
import { questionCard } from "./question.js";

export const load = ({ project }) => get("audit", { project });

function loaded({ files, findings, session_tokens }, project) {
  const costs = Object.entries(session_tokens).map(([tool, tokens]) => `${tool} ${tokens.toLocaleString("en")}`);
  const row = ({ path, tokens, readers }) =>
    html(
      "div",
      { class: "entry" },
      html(
        "div",
        {},
        html("code", {}, within(project, path)),
        soft([readers.always, readers.sometimes && `${readers.sometimes}, for some paths`].filter(Boolean).join("; ")),
      ),
      html("span", { class: "soft" }, counted(tokens, "token")),
    );
  const list = fold(
    "files",
    `Your tools load ${counted(files.length, "file")}. Tokens in every session: ${costs.join(", ")}`,
    files.map(row),
  );
  list.open = !findings.length;
  return html("div", { class: "callout banner" }, list);
}

export function draw(audit, address) {
  const { project } = address;
  const findings = new Map(audit.findings.map((each) => [each.id, each]));
  const items = stillOpen(audit.questions).map((question) => {
    const { id, kind, path, line, text } = findings.get(question.id);
    const note = [badge(capital(kind)), `${within(project, path)}:${line}`];
    return { id, title: text, note, data: question, card: () => questionCard(question) };
  });
  if (!audit.files.length && !items.length)
    return empty("No instruction files", "Your tools load none in this project. The first lesson makes one.");
  const more = audit.findings.length - audit.questions.length;
  const body = items.length
    ? split(items, address, more > 0 && soft(`${counted(more, "more finding")} will follow these.`))
    : empty("No findings", "No line was found to repeat or contradict another, to be stale, or to go unread.");
  return [audit.files.length > 0 && loaded(audit, project), body];
}
