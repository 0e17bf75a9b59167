// Two ways out for a candidate that is neither a plain yes nor a no. Each draws into a `place` on its card.
import { get, post } from "../api.js";
import { html, refill } from "../dom.js";
import { actions, button, callout, fold, later, prose, soft } from "../parts/basics.js";
import { quote } from "../parts/quotes.js";
import { counted } from "../words.js";
import { settle } from "./answering.js";

const KEYED = 5;
const cancel = (place) => button("Cancel", () => place.replaceChildren(), { class: "quiet", "data-key": "Escape" });

export function chooseLesson(question, place) {
  const { id, project } = question;
  const join = (lesson) =>
    settle(question, async () => {
      await post(`candidates/${id}/same-as`, { project }, { lesson: lesson.id });
      return `Its quotes now count for: ${lesson.text}`;
    });
  const draw = (lessons) => {
    const options = lessons.map((lesson, at) =>
      button(lesson.text, () => join(lesson), { key: at < KEYED && String(at + 1), class: "option" }),
    );
    return callout(
      "",
      html(
        "p",
        {},
        lessons.length
          ? "Which lesson says the same? It gains these quotes."
          : "This project has no lesson yet that it could repeat.",
      ),
      options.slice(0, KEYED),
      options.length > KEYED && fold(`lessons-${id}`, `${options.length - KEYED} more`, options.slice(KEYED)),
      actions(cancel(place)),
    );
  };
  refill(place, () => later(() => get(`candidates/${id}/lessons`, { project }), draw));
}

export async function wordByModel(question, place, box, consent = false) {
  const { id, project } = question;
  if (place.querySelector(".busy")) return;
  const before = box.element.value;
  refill(place, () => html("p", { class: "soft busy" }, consent ? "Asking your model…" : "One moment…"));

  const askFirst = ({ model, quotes }) =>
    callout(
      "",
      html("p", {}, `Send ${counted(quotes.length, "quoted turn")} to ${model}, this once?`),
      fold(
        `sent-${id}`,
        "What would be sent",
        quotes.map((text) => quote("", text)),
      ),
      actions(
        button("Send", () => wordByModel(question, place, box, true), { key: "s" }),
        cancel(place),
      ),
    );
  const take = ({ model, text }) => {
    // What the person typed meanwhile comes first.
    if (box.element.value !== before)
      return callout(
        "",
        quote(`${model} suggests`, text),
        actions(
          button("Use it", () => box.set(text)),
          cancel(place),
        ),
      );
    box.set(text);
    return soft(
      `Worded by ${model}. `,
      button("Put back the earlier words", () => box.set(before), { class: "quiet" }),
    );
  };
  const drawn = await post(`candidates/${id}/wording`, { project }, { consent }).then(
    (reply) => (reply.text === null ? askFirst(reply) : take(reply)),
    (error) => callout("bad", prose(error.message)),
  );
  refill(place, () => drawn);
}
