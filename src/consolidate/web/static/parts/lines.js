// The details of a question. Each line has a `style`, and a `role` that says what it is.
import { html } from "../dom.js";
import { within } from "../words.js";
import { prose } from "./basics.js";
import { diff } from "./diff.js";

const CLASSES = { hint: "soft", warning: "warning", added: "added" };
const QUOTED = ["quote", "evidence", "preview"];

function paragraph({ text, style, role }, project) {
  const isQuoted = QUOTED.includes(role);
  const classes = [CLASSES[style], isQuoted && "quoted text"].filter(Boolean).join(" ");
  return html("p", { class: classes }, prose(isQuoted ? text : within(project, text)));
}

export function lines(details, project) {
  const start = details.findIndex((line) => line.role === "diff");
  if (start < 0) return details.map((line) => paragraph(line, project));
  const past = details.findIndex((line, at) => at > start && line.role !== "diff");
  const end = past < 0 ? details.length : past;
  const changes = details.slice(start, end).map((line) => `${line.text}\n`);
  return [lines(details.slice(0, start), project), diff(changes.join(""), project), lines(details.slice(end), project)];
}
