// A lesson's chart: one step for each session, so that a holiday does not look like success.
import { day, svg } from "./dom.js";

const BASE = 62;
const ROWS = { complaint: 28, request: 44 };

export function timeline(lesson, starts) {
  const adopted = lesson.created_at;
  const upTo = (ts) => starts.filter((start) => start <= ts).length;
  // Leaves room after the adoption, even before any session has followed it.
  const steps = Math.max(starts.length, upTo(adopted) * 1.15 + 1);
  const x = (step) => `${(100 * step) / steps}%`;
  const mark = upTo(adopted);
  // A session that spans the adoption may hold a repeat, which belongs on the right of the mark.
  const place = (ts) => (ts > adopted ? Math.max(upTo(ts) - 0.5, mark + 0.25) : Math.max(upTo(ts) - 0.5, 0.5));
  const late = mark > steps / 2;
  return svg(
    "svg",
    { height: 84, role: "img", "aria-label": "The sessions in which it was said, before and after adoption" },
    svg("rect", { class: "since", x: x(mark), y: 16, width: x(steps - mark), height: BASE - 12 }),
    starts.map((_, step) => svg("line", { class: "session", x1: x(step + 0.5), x2: x(step + 0.5), y1: BASE - 4, y2: BASE + 4 })),
    svg("line", { class: "adoption", x1: x(mark), x2: x(mark), y1: 0, y2: BASE + 4 }),
    svg("text", { x: x(mark), y: 10, dx: late ? -6 : 6, "text-anchor": late ? "end" : "start" }, `adopted ${day(adopted)}`),
    lesson.timeline.map((point) =>
      svg(
        "circle",
        { class: point.kind, cx: x(place(point.ts)), cy: ROWS[point.kind], r: 4.5 },
        svg("title", {}, `${day(point.ts)}: ${point.quote}`),
      ),
    ),
    starts.length > 0 && svg("text", { x: 0, y: BASE + 20 }, day(starts[0])),
    starts.length > mark && svg("text", { x: "100%", y: BASE + 20, "text-anchor": "end" }, day(starts.at(-1))),
  );
}
