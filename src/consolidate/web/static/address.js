// The view, project and selection live in the address, as `#lessons?project=…&id=…`, so a reload keeps them.

export function address() {
  const [view, query] = location.hash.slice(1).split("?");
  return { ...Object.fromEntries(new URLSearchParams(query)), view };
}

export const withValues = (object) => Object.fromEntries(Object.entries(object).filter(([, value]) => value));

export const link = ({ view, ...query }) => `#${view}?${new URLSearchParams(withValues(query))}`;

// Notes what is on screen already. It adds no step to the browser's history.
export function note(changes) {
  history.replaceState(null, "", link({ ...address(), ...changes }));
}

export function go(changes) {
  note(changes);
  dispatchEvent(new Event("hashchange"));
}
