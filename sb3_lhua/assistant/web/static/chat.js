// The visitor's page: a conversation, then its rating.

import { api, bubble, byId, capitalised, element, notify } from "./page.js";

const CLOSED = 404;
const CONFLICT = 409;
// Choices beyond this many wait behind a "more" button.
const FIRST_CHOICES = 8;
const WORDING = {
  book: { subtitle: "Nothing is booked until you say yes.", thanks: "Thank you for your rating." },
  teach: {
    subtitle: "It learns from each conversation.",
    heading: "Teach the assistant",
    text: "Try to book something, then say how it went. The assistant learns from your conversation.",
    thanks: "Thank you! The assistant will learn from this conversation.",
  },
  compare: {
    subtitle: "Talk to it, then rate it.",
    heading: "Try an assistant",
    text: "You will talk to one of several assistants, chosen at random. Try to book something, then say how it went.",
    thanks: "Thank you for your rating.",
  },
};

const input = byId("text");
const isWide = matchMedia("(min-width: 800px)");
const hasMouse = matchMedia("(pointer: fine)");
let site;
let visit;
let isBusy = false;

const label = (slot) => site.labels[slot] ?? slot;
const listed = (items) => new Intl.ListFormat("en-GB").format(items);
const path = (rest = "") => `conversations/${visit.id}${rest}`;

/** Keep the conversation's id, so that a reload finds it again. Some browsers refuse storage. */
function stored(id) {
  try {
    if (id !== undefined) sessionStorage.setItem("conversation", id);
    return sessionStorage.getItem("conversation");
  } catch {
    return null;
  }
}

/** Run one request at a time, so that a double click can't answer the next question too. */
async function attempt(action) {
  if (isBusy) return;
  isBusy = true;
  document.body.classList.add("busy");
  notify();
  try {
    await action();
  } catch (error) {
    notify(error.message);
    if (error.status === CLOSED) showDone("");
  } finally {
    isBusy = false;
    document.body.classList.remove("busy");
  }
}

function button(className, text, action) {
  // The second click of a double click may land on a button that the first one brought up.
  const onclick = (event) => event.detail < 2 && action();
  return element("button", { type: "button", className, onclick }, text);
}

function valueList(values) {
  const pair = ([slot, value]) =>
    element("div", {}, element("dt", {}, capitalised(label(slot))), element("dd", {}, value));
  return element("dl", { className: "values" }, ...Object.entries(values).map(pair));
}

function scrollToEnd() {
  byId("scroller").scrollTop = byId("scroller").scrollHeight;
}

/** Show one of the three things that can stand below the messages. */
function showStage(stage) {
  for (const id of ["composer", "rating", "done"]) byId(id).hidden = id !== stage;
  byId("leave").hidden = stage !== "composer";
  if (stage !== "composer") retireButtons();
  if (stage !== "composer" && !isWide.matches) byId("goal").open = byId("catalogue").open = false;
  scrollToEnd();
}

function retireButtons() {
  byId("choices").replaceChildren();
  for (const card of document.querySelectorAll(".offer:not(.past)")) {
    card.classList.add("past");
    card.querySelector(".actions").remove();
  }
}

function showCatalogue() {
  const add = (value) => {
    if (byId("composer").hidden) return;
    input.value = input.value.trim() ? `${input.value.trim()}, ${value}` : value;
    input.focus();
  };
  const group = ({ slot, values, count }) =>
    element(
      "div",
      { className: "examples" },
      element("h3", {}, capitalised(label(slot))),
      // Tab skips these shortcuts, since typing the value is quicker than tabbing to it.
      ...values.map((value) => Object.assign(button("tag", value, () => add(value)), { tabIndex: -1 })),
      count > values.length && element("span", { className: "small muted" }, `and ${count - values.length} more`),
    );
  byId("catalogue-body").replaceChildren(...site.examples.map(group));
}

function showGoal({ goal }) {
  byId("goal").hidden = !goal;
  byId("goal").open = true;
  byId("catalogue").hidden = Boolean(goal) && !isWide.matches;
  byId("catalogue").open = !goal && (isWide.matches || !visit.turn);
  if (!goal) return;
  const questions = goal.requests.map((slot) => `the ${label(slot)}`);
  const remark = questions.length ? `Also find out ${listed(questions)}. ` : "";
  byId("goal-body").replaceChildren(
    valueList(goal.constraints),
    element("p", { className: "small" }, `${remark}For anything else, say “any”.`),
  );
}

function showChoices(count) {
  const { asks, choices } = visit;
  // One more choice takes no more room than the button that would reveal it.
  const shown = choices.length > count + 1 ? choices.slice(0, count) : choices;
  const chips = shown.map((value) => button("chip", value, () => send(value)));
  if (shown.length < choices.length) {
    const showAll = () => {
      showChoices(choices.length);
      byId("choices").children[shown.length].focus();
      scrollToEnd();
    };
    chips.push(button("chip plain", "More…", showAll));
  }
  if (asks && choices.length > 1 && !site.details.includes(asks)) {
    chips.push(button("chip plain", "No preference", () => send("any")));
  }
  byId("choices").replaceChildren(...chips);
}

function rowCard(kind, heading, row, ...rest) {
  return element("section", { className: `card row ${kind}` }, element("h2", {}, heading), valueList(row), ...rest);
}

/** Show what goes with the agent's latest words: choices, an offer, or the end. */
function showReply() {
  if (visit.offer) {
    const actions = element(
      "div",
      { className: "actions" },
      button("primary", "Yes, book it", () => send("yes")),
      button("", "No, change it", () => send("no")),
    );
    byId("messages").append(rowCard("offer", "Offer, not booked yet", visit.offer, actions));
  }
  if (visit.booking) {
    [...document.querySelectorAll(".offer")].at(-1)?.remove();
    byId("messages").append(rowCard("booked", "Booked", visit.booking));
  }
  if (visit.is_over) return showRating();
  showChoices(FIRST_CHOICES);
  showStage("composer");
  // On a small screen, the offer is read from its top before its buttons come into view.
  document.querySelector(".offer:not(.past) h2")?.scrollIntoView({ block: "nearest" });
  // On a phone this would bring up the keyboard and hide the choices.
  if (hasMouse.matches) input.focus();
}

function showConversation(whole) {
  visit = whole;
  stored(visit.id);
  byId("welcome").hidden = true;
  byId("talk").hidden = false;
  showGoal(visit);
  const earlier = visit.words.slice(0, -1).map(([speaker, text]) => bubble(speaker, text));
  byId("messages").replaceChildren(...earlier, bubble("agent", visit.caption));
  showReply();
}

function showRating() {
  byId("rating").reset();
  // A dialog with no booking has failed, so there is nothing to ask.
  byId("verdict").hidden = byId("verdict").disabled = !visit.booking;
  byId("missed").hidden = !visit.missed.length;
  byId("missed").textContent = `The booking differs from your goal in its ${listed(visit.missed.map(label))}.`;
  showStage("rating");
  byId("rating-heading").focus({ preventScroll: true });
  // On a small screen the booking matters more than the end of the form.
  document.querySelector(".booked h2")?.scrollIntoView({ block: "nearest" });
}

function showDone(text) {
  stored("");
  byId("done-text").textContent = text;
  showStage("done");
  byId("again").focus();
}

async function begin(withCard) {
  showConversation(await api("conversations", { goal_card: withCard }));
}

/** Go to the start: a new conversation for a customer, and a choice of two for anyone else. */
async function beginAgain() {
  stored("");
  input.value = "";
  if (site.mode === "book") return begin(false);
  byId("talk").hidden = byId("leave").hidden = true;
  byId("welcome").hidden = false;
  byId("welcome-heading").focus();
}

function send(text) {
  return attempt(async () => {
    const { turn } = visit;
    if (input.value.trim() === text) input.value = "";
    if (!isWide.matches) byId("catalogue").open = false;
    const said = byId("messages").appendChild(bubble("user", text));
    scrollToEnd();
    try {
      visit = await api(path("/messages"), { text, turn });
    } catch (error) {
      // The message may have arrived although the answer didn't, and only the server knows.
      said.remove();
      await api(path()).then(showConversation, () => {});
      if (visit.turn > turn && error.status !== CONFLICT) return;
      input.value ||= text;
      throw error;
    }
    retireButtons();
    byId("messages").append(bubble("agent", visit.caption));
    showReply();
  });
}

async function leave() {
  const ended = await api(path("/end"), {});
  if (!ended.booking && (!visit.turn || site.mode === "book")) return beginAgain();
  visit = ended;
  if (!visit.booking) byId("messages").append(element("p", { className: "event" }, "You ended the conversation. Nothing is booked."));
  showReply();
}

async function rate(rating, thanks) {
  await api(path("/rating"), rating);
  showDone(thanks);
}

function listen() {
  byId("with-card").onclick = () => attempt(() => begin(true));
  byId("own-wish").onclick = () => attempt(() => begin(false));
  byId("again").onclick = () => attempt(beginAgain);
  byId("leave").onclick = () => attempt(leave);
  byId("skip").onclick = () => attempt(() => rate({}, ""));
  byId("composer").onsubmit = (event) => {
    event.preventDefault();
    if (input.value.trim()) send(input.value.trim());
  };
  byId("rating").onsubmit = (event) => {
    event.preventDefault();
    const form = new FormData(event.target);
    const rating = { success: form.get("success") === "yes", rating: Number(form.get("rating")) };
    attempt(() => rate({ ...rating, comment: byId("comment").value }, WORDING[site.mode].thanks));
  };
  // A phone's keyboard shrinks the page, which must not hide the latest message.
  addEventListener("resize", () => document.activeElement === input && scrollToEnd());
}

attempt(async () => {
  site = await api("site");
  const wording = WORDING[site.mode];
  document.title = byId("title").textContent = `${capitalised(site.title)} assistant`;
  byId("subtitle").textContent = wording.subtitle;
  byId("welcome-heading").textContent = wording.heading;
  byId("welcome-text").textContent = wording.text;
  byId("leave").textContent = site.mode === "book" ? "Start over" : "Give up";
  byId("comment").maxLength = site.limits.characters;
  showCatalogue();
  listen();
  const earlier = stored() && (await api(`conversations/${stored()}`).catch(() => null));
  await (earlier ? showConversation(earlier) : beginAgain());
});
