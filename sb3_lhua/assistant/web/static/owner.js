// The owner's page: learning curves, each model's figures and the latest dialogs.

import { api, bubble, byId, capitalised, element, notify } from "./page.js";

const MILLISECONDS_BETWEEN_UPDATES = 2000;
const percent = (share) => `${Math.round(100 * share)}%`;
const oneDecimal = (number) => number.toFixed(1);
const pairs = (values) => Object.entries(values).map(([slot, value]) => `${slot}: ${value}`).join("; ");
let shown;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Return about five round numbers from `first` to `last`. */
function ticks(first, last) {
  const rough = Math.max(1, (last - first) / 5);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => unit * factor >= rough);
  const found = [];
  for (let tick = Math.ceil(first / step) * step; tick <= last; tick += step) found.push(tick);
  return found;
}

/** Draw a success rate against a number of dialogs, with a band if the points have intervals. */
function chart(points, axisName, width) {
  const [left, right, top, bottom, height] = [42, width - 14, 10, 180, 222];
  const first = points[0].dialogs;
  const last = Math.max(points.at(-1).dialogs, first + 4);
  const x = (dialogs) => left + ((right - left) * (dialogs - first)) / (last - first);
  const y = (share) => bottom - (bottom - top) * share;
  const line = (key) => points.map((point) => `${x(point.dialogs)},${y(point[key])}`);
  const latest = points.at(-1);
  const description = `${percent(latest.mean)} after ${latest.dialogs} dialog${latest.dialogs === 1 ? "" : "s"}`;
  const band = "low" in latest ? [...line("low"), ...line("high").reverse()] : [];
  return shape(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description },
    ...[0, 0.25, 0.5, 0.75, 1].flatMap((share) => [
      shape("line", { class: "grid", x1: left, x2: right, y1: y(share), y2: y(share) }),
      shape("text", { x: left - 8, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
    ]),
    ...ticks(first, last).map((tick) => shape("text", { x: x(tick), y: bottom + 18, "text-anchor": "middle" }, tick)),
    shape("text", { x: (left + right) / 2, y: height - 4, "text-anchor": "middle" }, axisName),
    shape("polygon", { class: "band", points: band.join(" ") }),
    shape("polyline", { class: "line", points: line("mean").join(" ") }),
    shape("circle", { class: "dot", cx: x(latest.dialogs), cy: y(latest.mean), r: 4 }),
  );
}

function showCurves({ mode, curve, window, learning }) {
  // With several models, one curve would mix them.
  const curves = mode === "compare" ? [] : [
    [curve, "Success with people", `Over the latest ${window} dialogs, with a 95% interval.`, "Dialogs in the log"],
  ];
  if (learning) {
    const about = "On the same test dialogs each time, since this server started.";
    curves.push([learning.curve, "Success with the simulated user", about, "Real dialogs learned from"]);
  }
  const cards = curves.map(([, heading, about]) =>
    element("section", { className: "card" }, element("h2", {}, heading), element("p", { className: "small muted" }, about)),
  );
  byId("curves").replaceChildren(...cards);
  byId("curves").hidden = !cards.length;
  curves.forEach(([points, , , axisName], index) => {
    const width = cards[index].firstChild.clientWidth;
    cards[index].append(points.length ? chart(points, axisName, width) : nothingYet());
  });
}

const nothingYet = () => element("p", { className: "empty muted" }, "No dialog has finished yet.");

function showTiles({ models, under_way: underWay, learning }) {
  const tiles = [
    ["Finished dialogs", models.reduce((sum, model) => sum + model.dialogs, 0)],
    ["Talking now", underWay],
  ];
  if (learning) {
    tiles.push(["Learned from, in all", learning.curve.at(-1).dialogs], ["Waiting to be learned", learning.waiting]);
    if (learning.postponed) tiles.push(["Left for the next start", learning.postponed]);
  }
  const tile = ([name, count]) =>
    element("div", { className: "card" }, element("dt", {}, name), element("dd", {}, count.toLocaleString("en")));
  byId("tiles").replaceChildren(...tiles.map(tile));
}

/** Make a table's cell: a mean and its interval, in figures and drawn on the scale. */
function estimateCell(estimate, format, least, most) {
  if (!estimate) return element("td", { className: "muted" }, "–");
  const { mean, low, high } = estimate;
  const x = (value) => 5 + (130 * (value - least)) / (most - least);
  const level = { y1: 6, y2: 6 };
  return element(
    "td",
    {},
    element("strong", {}, format(mean)),
    low !== null && element("span", { className: "small muted" }, ` ${format(low)} to ${format(high)}`),
    shape(
      "svg",
      { class: "interval", viewBox: "0 0 140 12", "aria-hidden": true },
      shape("line", { class: "grid", x1: x(least), x2: x(most), ...level }),
      shape("line", { class: "line", x1: x(low ?? mean), x2: x(high ?? mean), ...level }),
      shape("circle", { class: "dot", cx: x(mean), cy: 6, r: 4 }),
    ),
  );
}

function showModels({ models }) {
  const mostTurns = Math.max(1, ...models.map(({ turns }) => turns?.high ?? turns?.mean ?? 0));
  const row = ({ model, dialogs, left, success, rating, turns }) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, model),
      estimateCell(success, percent, 0, 1),
      estimateCell(rating, oneDecimal, 1, 5),
      estimateCell(turns, oneDecimal, 0, mostTurns),
      ...[dialogs, rating?.n ?? 0, left].map((count) => element("td", {}, count)),
    );
  const empty = element("tr", {}, element("td", { colSpan: 7 }, nothingYet()));
  byId("models").replaceChildren(...(models.length ? models.map(row) : [empty]));
}

function dialogDetails({ time, model, goal, words, booking, success, rating, comment }) {
  const [outcome, tone] = success === null ? ["Left", ""] : success ? ["Success", "good"] : ["Failure", "bad"];
  const when = time && new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const fact = (name, text) => text && element("p", { className: "small" }, element("strong", {}, `${name}: `), text);
  return element(
    "details",
    {},
    element(
      "summary",
      {},
      element("span", { className: `badge ${tone}` }, outcome),
      element("span", { className: "opening" }, words.find(([speaker]) => speaker === "user")?.[1] ?? "(no words)"),
      element("span", { className: "small muted" }, [rating && `rated ${rating}`, model, when].filter(Boolean).join(" · ")),
    ),
    element(
      "div",
      { className: "messages" },
      fact("Goal card", goal && pairs(goal.constraints)),
      ...words.map(([speaker, text]) => bubble(speaker, text)),
      fact("Booking", booking && pairs(booking)),
      fact("Comment", comment),
    ),
  );
}

/** Update the list. A dialog that is open for reading, or has the focus, stays where it is. */
function showRecent({ recent }) {
  const list = byId("recent");
  const fresh = new Map(recent.map((entry, index) => [JSON.stringify([entry.id ?? index, entry]), entry]));
  for (const child of [...list.children]) if (!fresh.has(child.key) && !child.open) child.remove();
  let next = list.firstChild;
  for (const [key, entry] of fresh) {
    const present = [...list.children].find((child) => child.key === key);
    next = (present ?? list.insertBefore(Object.assign(dialogDetails(entry), { key }), next)).nextSibling;
  }
  if (!list.children.length) list.append(nothingYet());
}

async function update() {
  try {
    const results = await api("results");
    const failure = results.learning?.failure;
    notify(failure ? `Learning has stopped, but dialogs are still logged. ${failure}` : "");
    if (JSON.stringify(results) !== JSON.stringify(shown)) {
      shown = results;
      document.title = byId("title").textContent = `${capitalised(results.title)}: results`;
      byId("subtitle").textContent = `From ${results.log}`;
      for (const show of [showTiles, showCurves, showModels, showRecent]) show(results);
    }
  } catch (error) {
    notify(error.message);
  }
  setTimeout(update, MILLISECONDS_BETWEEN_UPDATES);
}

addEventListener("resize", () => shown && showCurves(shown));
update();
