// Numbers, dates and names as a person reads them.

export const counted = (number, noun, plural = `${noun}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

export const day = (ts) => (ts ? ts.slice(0, 10) : "undated");

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// Both cut between words where they can.
export const head = (text, length) =>
  text.length > length ? `${text.slice(0, length).replace(/\s+\S{0,20}$/, "")}…` : text;

export const tail = (text, length) =>
  text.length > length ? `…${text.slice(-length).replace(/^\S{0,20}\s+/, "")}` : text;

export const shortName = (project) => project.split(/[\\/]/).findLast(Boolean) ?? project;

// A project is named after its folder, and the paths inside it read better without that.
export const within = (project, text) =>
  /[\\/]./.test(project ?? "") ? text.replaceAll(`${project}/`, "").replaceAll(`${project}\\`, "") : text;
