import { call, events } from "./api.js";
import { bubble, button, element, worded } from "./bubbles.js";

const $ = (id) => document.getElementById(id);
const { words, demo } = JSON.parse($("data").textContent);
const scroller = document.querySelector("main");
const PAGE = 200;
const HOPELESS = [409, 413, 422];
const RESUMED_WITHIN_MS = 14 * 24 * 3600 * 1000;
// So that the second half of a double click cannot land on a button that the first half brought up.
const SETTLING_MS = 500;

const REPEATED_WITHIN_MS = 1500;

let language, visit;

// One caller in one conversation. A late answer to an earlier visit finds that it is no longer `visit`, and is dropped.
class Visit {
  constructor({ token = null, conversation = null } = {}) {
    Object.assign(this, { token, conversation, last: 0, first: 0, busy: false, unsent: [], seen: "nothing" });
  }

  get isGuest() {
    return !this.token || this.token.startsWith("guest.");
  }

  get shelf() {
    return `writing ${this.conversation ?? this.token}`;
  }

  options(more = {}) {
    return { ...more, headers: { ...(this.token && { Authorization: `Bearer ${this.token}` }), ...more.headers } };
  }

  call(method, path, more) {
    return call(method, `/v1/conversations/${this.conversation}/${path}`, this.options(more));
  }

  async start(body = {}) {
    const started = await call("POST", "/v1/conversations", this.options({ body: { language, ...body } }));
    stored(this.shelf, {});
    Object.assign(this, { conversation: started.id, token: started.token ?? this.token });
  }
}

// A browser may refuse storage to an embedded page. The chat then lasts until the page is left.
function stored(name, value) {
  try {
    if (value) sessionStorage.setItem(name, JSON.stringify(value));
    return JSON.parse(sessionStorage.getItem(name));
  } catch {
    return null;
  }
}

// What is written and not yet delivered stays with its conversation, and with the reply that it answers.
function keep(mine) {
  const { token, conversation, seenAtFirstKey, unsent } = mine;
  if (mine !== visit) return;
  stored("visit", { token, conversation });
  const waiting = unsent.map(({ body, shown, key }) => ({ body, shown, key }));
  if (mine.restored) stored(mine.shelf, { draft: $("text").value, seenAtFirstKey, waiting });
}

function restore(mine) {
  const { draft = "", seenAtFirstKey, waiting = [] } = stored(mine.shelf) ?? {};
  if (draft && !$("text").value) [$("text").value, mine.seenAtFirstKey] = [draft, seenAtFirstKey ?? mine.seen];
  mine.unsent.unshift(...waiting.map((it) => ({ ...it, bubble: element("p", "bubble text", it.shown) })));
  $("pending").replaceChildren(...mine.unsent.map((it) => it.bubble));
  mine.restored = true;
  keep(mine);
  if (mine.unsent.length) deliver(mine);
}

function speak(chosen = language, within = document) {
  document.documentElement.lang = language = chosen;
  for (const part of within.querySelectorAll("[data-word]")) part.textContent = words[language][part.dataset.word];
  $("text").placeholder = words[language].message;
}

function say(id, key) {
  worded($(id), key).textContent = words[language][key];
}

function complain(problem, retry) {
  const key = problem.status === 401 ? (visit.isGuest ? "guest_expired" : "expired") : problem.code;
  if (problem.code === "bad_token") console.warn(problem.message);
  say("problem-text", key in words.en ? key : "failed");
  $("problem").hidden = false;
  $("retry").hidden = !retry || [401, 404].includes(problem.status);
  $("retry").onclick = retry;
}

function scrollDown() {
  scroller.scrollTop = scroller.scrollHeight;
}

function render(message) {
  const made = bubble(message, { press, rate });
  speak(language, made);
  return made;
}

function show(message) {
  if (message.id <= visit.last) return;
  const following = visit.busy || scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 120;
  visit.last = message.id;
  visit.first ||= message.id;
  if (message.role === "agent" && message.trace_id) visit.seen = message.trace_id;
  if (message.role === "customer" && visit.unsent[0]?.shown === message.text) {
    // It did arrive, even if its answer was lost.
    visit.unsent[0].bubble.remove();
    deliver(visit);
  }
  for (const old of $("log").querySelectorAll(".offer")) old.disabled = true;
  const made = $("log").appendChild(render(message));
  const enable = () => made.nextSibling || made.querySelectorAll(".offer").forEach((offer) => (offer.disabled = false));
  setTimeout(enable, SETTLING_MS);
  if (!following) return;
  scrollDown();
  // A long reply is read from its start.
  scroller.scrollTop = Math.min(scroller.scrollTop, made.offsetTop - 8);
}

function showStatus(status) {
  $("held").hidden = !status.with_staff;
  // What staff say or decide will appear in this conversation, and in no new one.
  $("new").hidden = status.with_staff || status.awaits_approval;
  if (status.language !== visit.language) speak((visit.language = status.language));
}

async function listen(mine) {
  mine.stop?.abort();
  // A browser allows a site only a few connections, so a tab that is out of sight gives its own up.
  if (!mine.conversation || document.hidden || mine !== visit) return;
  const { signal } = (mine.stop = new AbortController());
  for (let wait = 500; !signal.aborted; wait = Math.min(2 * wait, 15000)) {
    try {
      const path = `/v1/conversations/${mine.conversation}/events?after=${mine.last}`;
      for await (const [kind, data] of events(path, mine.options({ signal }))) {
        if (signal.aborted) return;
        wait = 500;
        if (kind === "message") show(data);
        if (kind === "progress") say("progress", data.stage);
        if (kind === "status") showStatus(data);
      }
    } catch (problem) {
      if ([401, 404].includes(problem.status) && !signal.aborted) return complain(problem);
    }
    await new Promise((done) => setTimeout(done, wait));
  }
}

function send(body, shown) {
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  visit.unsent.push({ body, shown, key, bubble: $("pending").appendChild(element("p", "bubble text", shown)) });
  keep(visit);
  scrollDown();
  deliver(visit);
}

// In order, and each with the same key at every try, so that one that did arrive is not acted on twice.
async function deliver(mine) {
  if (mine.busy) return;
  mine.busy = $("problem").hidden = true;
  try {
    await mine.ready;
    if (!mine.conversation) {
      await mine.start();
      keep(mine);
      listen(mine);
    }
    for (let next; mine === visit && (next = mine.unsent[0]); mine.unsent.shift().bubble.remove()) {
      await mine.call("POST", "messages", { body: next.body, headers: { "Idempotency-Key": next.key } });
      const messages = await mine.call("GET", `messages?after=${mine.last}`);
      if (mine === visit) messages.forEach(show);
    }
  } catch (problem) {
    if (mine !== visit) return;
    if (HOPELESS.includes(problem.status)) mine.unsent.shift()?.bubble.remove();
    complain(problem, mine.unsent.length && (() => deliver(mine)));
  } finally {
    mine.busy = false;
    keep(mine);
  }
}

// A yes counts only for the reply that was on the screen when its writing began. Sent twice over, it is the same yes.
function sendText(text) {
  const { text: before, at, seen } = visit.typed ?? {};
  const again = text === before && Date.now() - at < REPEATED_WITHIN_MS;
  visit.typed = { text, at: Date.now(), seen: again ? seen : (visit.seenAtFirstKey ?? visit.seen) };
  visit.seenAtFirstKey = null;
  send({ text, replying_to: visit.typed.seen }, text);
}

function press(offered, click) {
  if (!visit.unsent.length) send({ button: offered.id }, offered.label);
  else deliver(visit);
  if (click.detail === 0) $("text").focus();
}

function rate(message, helpful) {
  return visit.call("POST", "feedback", { body: { trace_id: message.trace_id, helpful } }).then(() => true, complain);
}

function begin(mine, prepare = async () => {}) {
  visit?.stop?.abort();
  keep((visit = mine));
  $("text").value = "";
  for (const id of ["log", "pending"]) $(id).replaceChildren();
  $("new").hidden = false;
  for (const id of ["problem", "held", "earlier"]) $(id).hidden = true;
  say("progress", "idle");
  const customer = mine.token?.startsWith("demo.") ? mine.token.slice(5) : "";
  if (demo) $("customer").value = customer;
  $("suggestions").replaceChildren(...(demo?.[customer] ?? []).map((text) => button("", text, () => send({ text }, text))));
  mine.ready = (async () => {
    await prepare();
    const messages = mine.conversation ? await mine.call("GET", "messages") : [];
    if (mine !== visit) return;
    messages.forEach(show);
    restore(mine);
    $("earlier").hidden = messages.length < PAGE;
    scrollDown();
    listen(mine);
  })().catch((problem) => {
    if (mine !== visit) return;
    if (mine.isGuest && problem.status === 401) begin(new Visit());
    else complain(problem, () => begin(mine, prepare));
  });
}

function signIn(token, guest) {
  const mine = new Visit({ token });
  begin(mine, async () => {
    if (guest) await mine.start({ guest_token: guest }).catch(() => {});
    const [latest] = mine.conversation ? [] : await call("GET", "/v1/conversations", mine.options());
    if (latest && Date.now() - new Date(latest.last_at) < RESUMED_WITHIN_MS) mine.conversation = latest.id;
  });
}

function pickDemoCustomer(name) {
  if (name) speak(/\p{Script=Han}/u.test(demo[name][0]) ? "zh" : "en");
  name ? signIn(`demo.${name}`) : begin(new Visit());
}

function open() {
  const given = new URLSearchParams(location.hash.slice(1));
  const earlier = stored("visit") && new Visit(stored("visit"));
  history.replaceState(null, "", location.pathname);
  speak((given.get("language") ?? navigator.language).startsWith("zh") ? "zh" : "en");
  if (given.get("token")) signIn(given.get("token"), earlier?.isGuest && earlier.token);
  // A shop's page with no token means that the customer has signed out.
  else if (given.has("embedded")) begin(earlier?.isGuest ? earlier : new Visit());
  else if (earlier || !demo) begin(earlier ?? new Visit());
  else pickDemoCustomer(language === "zh" ? "xiaoyu" : "maya");
}

$("composer").addEventListener("submit", (submit) => {
  submit.preventDefault();
  const text = $("text").value.trim();
  if ([...text].length > $("text").dataset.longest) return complain({ code: "too_long" });
  $("text").value = "";
  if (text) sendText(text);
});
$("text").addEventListener("input", () => {
  visit.seenAtFirstKey = $("text").value ? (visit.seenAtFirstKey ?? (visit.restored ? visit.seen : null)) : null;
  keep(visit);
});
$("text").addEventListener("keydown", (key) => {
  // While Chinese is being typed, Enter picks a word. Safari reports that only as code 229.
  if (key.key !== "Enter" || key.shiftKey || key.isComposing || key.keyCode === 229) return;
  key.preventDefault();
  $("composer").requestSubmit();
});
$("staff").addEventListener("click", (click) => press({ id: "staff", label: words[language].talk }, click));
$("new").addEventListener("click", () => {
  if (visit.unsent.length) return deliver(visit);
  begin(new Visit(visit.isGuest ? {} : { token: visit.token }));
  $("text").focus();
});
$("language").addEventListener("click", () => speak(language === "en" ? "zh" : "en"));
$("customer")?.addEventListener("change", (change) => pickDemoCustomer(change.target.value));
$("earlier").addEventListener("click", async () => {
  const messages = await visit.call("GET", `messages?before=${visit.first}`).catch(complain);
  if (!messages) return;
  $("log").prepend(...messages.map(render));
  visit.first = messages[0]?.id;
  $("earlier").hidden = messages.length < PAGE;
});
$("share").addEventListener("click", async () => {
  const handOff = await visit.call("GET", "hand-off").catch(complain);
  if (!handOff) return;
  $("qr").src = handOff.qr_code;
  $("link").href = $("link").textContent = handOff.link;
  $("hand-off").showModal();
});
document.addEventListener("visibilitychange", () => visit.ready.then(() => listen(visit)));
addEventListener("hashchange", open);
open();
