// A unified diff, file by file.
import { html } from "../dom.js";
import { within } from "../words.js";

const HEADER = /^--- (.*)\n\+\+\+ (.*)\n(?=@@ )/m;
const TAGS = { "+": "ins", "-": "del" };

function line(text, index) {
  if (text.startsWith("@@ ")) return index > 0 && html("span", {}, "⋯");
  const sign = html("span", { class: "sign" }, text.charAt(0));
  return !text.startsWith("\\") && html(TAGS[text[0]] ?? "span", {}, sign, text.slice(1));
}

export function diff(text, project) {
  const [, ...parts] = text.split(HEADER);
  const files = [];
  while (parts.length) {
    const [from, to, body] = parts.splice(0, 3);
    const name = to === "/dev/null" ? `${from} (removed)` : from === "/dev/null" ? `${to} (new)` : to;
    files.push(
      html(
        "pre",
        { class: "diff" },
        html("b", {}, within(project, name)),
        body.replace(/\n$/, "").split("\n").map(line),
      ),
    );
  }
  return files;
}
