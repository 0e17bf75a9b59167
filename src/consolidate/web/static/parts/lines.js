// The details of a question, which the server gives as a terminal's lines. An indented one is quoted matter.
import { html } from "../dom.js";
import { within } from "../words.js";
import { prose } from "./basics.js";
import { diff } from "./diff.js";

const CLASSES = { hint: "soft", warning: "warning", added: "added" };

export const isQuoted = (line) => line.text.startsWith("  ");

function paragraph(line, project) {
  const classes = [CLASSES[line.style], isQuoted(line) && "quoted"].filter(Boolean).join(" ");
  const [, date, text] = line.text.trim().match(/^(\d{4}-\d\d-\d\d(?=  ))?\s*(.*)$/s);
  return html(
    "p",
    { class: classes },
    date && html("time", {}, date),
    prose(isQuoted(line) ? text : within(project, text)),
  );
}

export const diffStart = (details) =>
  details.findIndex((line, at) => line.text.startsWith("--- ") && details[at + 1]?.text.startsWith("+++ "));

export function lines(details, project) {
  const start = diffStart(details);
  if (start < 0) return details.map((line) => paragraph(line, project));
  const past = details.findIndex((line, at) => at > start && /^[^ +@\\-]/.test(line.text));
  const end = past < 0 ? details.length : past;
  const changes = details.slice(start, end).map((line) => `${line.text}\n`);
  return [lines(details.slice(0, start), project), diff(changes.join(""), project), lines(details.slice(end), project)];
}
