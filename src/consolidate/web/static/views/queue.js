// The work in the background: what failed first, then what waits.
import { link } from "../address.js";
import { get, post } from "../api.js";
import { html } from "../dom.js";
import { actions, button, callout, empty, fold, prose, soft } from "../parts/basics.js";
import { startRun } from "../run.js";
import { save } from "../saving.js";
import { counted, day } from "../words.js";
import { runButton } from "./drafting.js";

const SHOWN = 50;
const COLUMNS = { open: "Open", in_progress: "Running", blocked: "Blocked", closed: "Done" };

export async function load({ issues }) {
  const [status, drafting] = await Promise.all([get("status"), get("drafting")]);
  return { issues, status, drafting };
}

export function failureNote(issues, project) {
  const failed = issues.filter((issue) => issue.failed && [project, null].includes(issue.project));
  if (!failed.length) return null;
  const more = failed.length > 1 ? `, and ${failed.length - 1} more` : "";
  const details = html("a", { href: link({ view: "queue", project }) }, "See why, and retry");
  return callout(
    "bad banner",
    html("b", {}, "Something failed, so questions may be missing. "),
    `${failed[0].text}${more}. `,
    details,
  );
}

const card = (title, ...children) => html("section", { class: "card" }, html("h2", {}, title), children);

const entry = (control, ...text) => html("div", { class: "entry" }, html("div", {}, text), control);

const drop = ({ id, text }) =>
  save(null, () => post(`issues/${id}/close`).then(() => `Dropped, without doing it. ${text}`), { undoable: false });

function failures(failed) {
  const retry = (issues) => () =>
    startRun({
      draft: issues.some((issue) => issue.agent === "rule-drafter"),
      before: () => Promise.all(issues.map((issue) => post(`issues/${issue.id}/retry`))),
    });
  const row = (issue) =>
    entry(
      actions(
        button("Retry", retry([issue])),
        button("Drop", () => drop(issue), { class: "quiet" }),
      ),
      html("p", {}, issue.text),
      html("p", { class: "bad" }, prose(issue.error ?? "")),
    );
  return card(
    "Failed",
    failed.slice(0, SHOWN).map(row),
    failed.length > SHOWN && soft(`And ${failed.length - SHOWN} more.`),
    failed.length > 1 && actions(button(`Retry all ${failed.length}`, retry(failed))),
  );
}

// A first run leaves hundreds of issues that read alike, so each agent's are told once.
function waiting(issues) {
  const groups = Map.groupBy(issues, (issue) => (issue.agent === "person" ? issue.text : issue.agent));
  const row = ([first, ...rest]) =>
    entry(
      first.agent === "person" && html("a", { href: link({ view: "review", project: first.project }) }, "Review"),
      html(
        "p",
        {},
        first.text,
        first.agent !== "person" && rest.length > 0 && `, and ${counted(rest.length, "more item")}`,
      ),
    );
  return card("Waiting", [...groups.values()].map(row));
}

const fault = ({ where, cause, count, last }) =>
  entry(
    null,
    html("p", { class: "bad" }, prose(cause)),
    soft(`In ${where}, ${counted(count, "time")}, last on ${day(last)}`),
  );

function counts(agents) {
  const header = html(
    "tr",
    {},
    ["Agent", ...Object.values(COLUMNS)].map((name) => html("th", { scope: "col" }, name)),
  );
  const row = ([agent, count]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, agent),
      Object.keys(COLUMNS).map((status) => html("td", {}, count[status].toLocaleString("en"))),
    );
  return fold(
    "agents",
    "Each agent's issues, counted",
    html("table", { class: "counts" }, header, Object.entries(agents).map(row)),
  );
}

export function draw({ issues, status, drafting }) {
  const failed = issues.filter((issue) => issue.failed);
  const rest = issues.filter((issue) => !issue.failed);
  return html(
    "div",
    { class: "column" },
    failed.length > 0 && failures(failed),
    status.faults.length > 0 && card("Recent faults in the background", status.faults.map(fault)),
    rest.length > 0 && waiting(rest),
    issues.length
      ? actions(runButton(drafting))
      : empty("Nothing is waiting", "No work is queued, and none has failed.", runButton(drafting)),
    counts(status.agents),
  );
}
