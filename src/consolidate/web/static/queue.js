// The queue: what is stuck first, then the counts.
import { get, post } from "./api.js";
import { html, soft, table } from "./dom.js";

const SHOWN = 100;
const STATUSES = ["open", "in_progress", "blocked", "closed"];
const cell = (...children) => html("td", {}, children);

function row(issue, act) {
  const retry = () =>
    act(async () => {
      await post(`issues/${issue.id}/retry`);
      return `Issue ${issue.id} is open again, for the next run.`;
    });
  return html(
    "tr",
    {},
    cell(issue.id),
    cell(issue.agent),
    cell(html("span", { class: `badge ${issue.status}` }, issue.status.replace("_", " "))),
    html("td", { class: "wide" }, issue.item, issue.error && html("p", { class: "bad" }, issue.error)),
    cell(issue.status === "blocked" && html("button", { click: retry }, "Retry")),
  );
}

export async function queue({ act }) {
  const [status, issues] = await Promise.all([get("status"), get("issues")]);
  issues.sort((one, other) => (other.status === "blocked") - (one.status === "blocked"));
  const rows = issues.slice(0, SHOWN).map((issue) => row(issue, act));
  const counts = Object.entries(status.agents).map(([agent, count]) =>
    html("tr", {}, cell(agent), STATUSES.map((each) => cell(count[each].toLocaleString()))),
  );
  const element = html(
    "div",
    {},
    html(
      "section",
      { class: "card" },
      html("h2", {}, "Unfinished issues"),
      rows.length ? table(["id", "agent", "status", "item", ""], rows) : soft("Nothing is waiting or blocked."),
      issues.length > SHOWN && soft(`And ${issues.length - SHOWN} more.`),
    ),
    html(
      "section",
      { class: "card" },
      html("h2", {}, "Agents"),
      table(["agent", ...STATUSES.map((each) => each.replace("_", " "))], counts),
    ),
  );
  return { element };
}
