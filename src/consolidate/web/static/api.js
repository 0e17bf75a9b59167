// Requests to the server.
import { withValues } from "./address.js";

// The token arrives in the address's fragment, which browsers never send, and is then kept for this tab.
export function takeToken() {
  if (!location.hash.startsWith("#token=")) return;
  sessionStorage.setItem("token", location.hash.slice("#token=".length));
  history.replaceState(null, "", location.pathname);
}

async function request(method, path, query, body) {
  const parameters = new URLSearchParams(withValues(query));
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("token")}`, "Content-Type": "application/json" };
  const response = await fetch(`v1/${path}?${parameters}`, { method, headers, body }).catch(() => {
    throw new Error("The server has stopped. Start it again with `consolidate serve`.");
  });
  const reply = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(reply.detail ?? `The server answered ${response.status}.`);
  return reply;
}

export const get = (path, query = {}) => request("GET", path, query);

export const post = (path, query = {}, body = {}) => request("POST", path, query, JSON.stringify(body));
