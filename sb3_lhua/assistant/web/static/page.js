// What both pages use. Text only ever enters a page as a text node, so it can't become markup.

const token = new URLSearchParams(location.search).get("token");

export const byId = (id) => document.getElementById(id);

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Make an element. Children that are strings become text, and false or null ones are left out. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== false && child != null));
  return made;
}

/** Show a problem at the top of the page, or hide the last one. */
export function notify(text = "") {
  if (byId("notice").textContent !== text) byId("notice").textContent = text;
  byId("notice").hidden = !text;
}

/** Make one message of a conversation. The speaker is "user" or "agent". */
export function bubble(speaker, text) {
  const name = element("span", { className: "unseen" }, speaker === "user" ? "You: " : "Agent: ");
  return element("p", { className: `bubble ${speaker}` }, name, element("bdi", {}, text));
}

/** Call the API: with GET, or with POST if there is a body. A refusal throws, with its status. */
export async function api(path, body) {
  const query = token ? `?token=${encodeURIComponent(token)}` : "";
  const request = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  let response, answer;
  try {
    response = await fetch(`api/${path}${query}`, { ...request, signal: AbortSignal.timeout(20000) });
    answer = await response.json();
  } catch {
    throw new Error("The server can't be reached. Please try again.");
  }
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}
