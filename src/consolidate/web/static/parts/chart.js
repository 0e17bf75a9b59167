// A lesson's chart: one step for each session, so that a holiday does not look like success.
import { html, svg } from "../dom.js";
import { day } from "../words.js";

const TOP = 20;
const ROW = 20;
const MOST_TICKS = 150;
const KINDS = {
  breach: "The agent broke it",
  stopped: "The agent was stopped",
  complaint: "You corrected the agent",
  request: "You said it",
};

const dot = (kind, attributes, ...title) => svg("circle", { class: kind, r: 4, ...attributes }, title);

// Each point has a `kind`, a `ts` and a `title`. `starts` are the times of all sessions, oldest first.
export function chart(adopted, starts, points) {
  const kinds = Object.keys(KINDS).filter((kind) => points.some((point) => point.kind === kind));
  if (!kinds.length) return null;
  const base = TOP + ROW * kinds.length + 8;
  const upTo = (ts) => starts.filter((start) => start <= ts).length;
  const mark = upTo(adopted);
  // Leaves room after the adoption, even before any session has followed it.
  const steps = Math.max(starts.length, mark * 1.12 + 1);
  const x = (step) => `${(100 * step) / steps}%`;
  // A session that spans the adoption may hold a repeat, which belongs on the right of the mark.
  const place = (ts) => (ts > adopted ? Math.max(upTo(ts) - 0.5, mark + 0.25) : Math.max(upTo(ts) - 0.5, 0.5));
  const isLate = mark > steps / 2;
  const tick = (_, step) =>
    svg("line", { class: "session", x1: x(step + 0.5), x2: x(step + 0.5), y1: base - 4, y2: base });
  const drawing = svg(
    "svg",
    { height: base + 20, role: "img", "aria-label": "Repeats and breaches by session, before and since adoption" },
    svg("rect", { class: "since", x: x(mark), y: TOP - 4, width: x(steps - mark), height: base - TOP + 4 }),
    svg("line", { class: "session", x1: 0, x2: "100%", y1: base, y2: base }),
    starts.length <= MOST_TICKS && starts.map(tick),
    svg("line", { class: "adoption", x1: x(mark), x2: x(mark), y1: 0, y2: base }),
    svg(
      "text",
      { x: x(mark), y: 10, dx: isLate ? -6 : 6, "text-anchor": isLate ? "end" : "start" },
      `adopted ${day(adopted)}`,
    ),
    points.map(({ kind, ts, title }) =>
      dot(
        kind,
        { cx: x(place(ts)), cy: TOP + ROW * (kinds.indexOf(kind) + 0.5) },
        svg("title", {}, `${day(ts)}: ${title}`),
      ),
    ),
    starts.length > 0 && svg("text", { x: 0, y: base + 16 }, day(starts[0])),
    starts.length > mark && svg("text", { x: "100%", y: base + 16, "text-anchor": "end" }, day(starts.at(-1))),
  );
  const legend = kinds.map((kind) =>
    html("span", {}, svg("svg", { width: 12, height: 12 }, dot(kind, { cx: 6, cy: 6 })), KINDS[kind]),
  );
  return html(
    "figure",
    {},
    drawing,
    html("figcaption", { class: "soft" }, legend, html("span", {}, "Each step is a session")),
  );
}
