import { call, events } from "./api.js";
import { bubble, button, worded } from "./bubbles.js";

const $ = (id) => document.getElementById(id);
const { words, demo } = JSON.parse($("data").textContent);
const scroller = document.querySelector("main");
const PAGE = 200;
const RESUMED_WITHIN_MS = 14 * 24 * 3600 * 1000;
// So that the second half of a double click cannot land on a button that the first half brought up.
const SETTLING_MS = 500;

let language, visit;

// One caller in one conversation. A late answer to an earlier visit finds that it is no longer `visit`, and is dropped.
class Visit {
  constructor({ token = null, conversation = null } = {}) {
    Object.assign(this, { token, conversation, last: 0, first: 0, busy: false });
  }

  get isGuest() {
    return !this.token || this.token.startsWith("guest.");
  }

  options(more = {}) {
    return { ...more, headers: { ...(this.token && { Authorization: `Bearer ${this.token}` }), ...more.headers } };
  }

  call(method, path, more) {
    return call(method, `/v1/conversations/${this.conversation}/${path}`, this.options(more));
  }

  async start(body = {}) {
    const started = await call("POST", "/v1/conversations", this.options({ body: { language, ...body } }));
    Object.assign(this, { conversation: started.id, token: started.token ?? this.token });
  }
}

// A browser may refuse storage to an embedded page. The chat then lasts until the page is left.
function kept(value) {
  try {
    if (value) sessionStorage.aftercart = JSON.stringify({ token: value.token, conversation: value.conversation });
    return JSON.parse(sessionStorage.aftercart);
  } catch {
    return null;
  }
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
  say("problem-text", key in words.en ? key : "failed");
  $("problem").hidden = false;
  $("retry").hidden = !retry || [401, 404, 409, 413, 422].includes(problem.status);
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
  if (message.role === "customer") $("pending").hidden = true;
  for (const old of $("log").querySelectorAll(".offer")) old.disabled = true;
  const made = $("log").appendChild(render(message));
  const enable = () => made.nextSibling || made.querySelectorAll(".offer").forEach((offer) => (offer.disabled = false));
  setTimeout(enable, SETTLING_MS);
  if (!following) return;
  scrollDown();
  // A long reply is read from its start.
  scroller.scrollTop = Math.min(scroller.scrollTop, made.offsetTop - 8);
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
        if (kind === "status") $("held").hidden = !data.with_staff;
        if (kind === "status" && data.language !== mine.language) speak((mine.language = data.language));
      }
    } catch (problem) {
      if ([401, 404].includes(problem.status) && !signal.aborted) return complain(problem);
    }
    await new Promise((done) => setTimeout(done, wait));
  }
}

// A retry carries the same key, so a message that did arrive is not acted on twice.
async function send(body, shown, key = crypto.getRandomValues(new Uint32Array(4)).join("-")) {
  const mine = visit;
  if (mine.busy) return;
  mine.busy = $("problem").hidden = $("send").disabled = true;
  $("pending-text").textContent = shown;
  $("pending").hidden = false;
  scrollDown();
  try {
    await mine.ready;
    if (!mine.conversation) {
      await mine.start();
      if (mine === visit) kept(mine);
      listen(mine);
    }
    await mine.call("POST", "messages", { body, headers: { "Idempotency-Key": key } });
    const messages = await mine.call("GET", `messages?after=${mine.last}`);
    if (mine !== visit) return;
    messages.forEach(show);
    $("pending").hidden = true;
  } catch (problem) {
    if (mine !== visit) return;
    if (problem.code === "out_of_date") $("pending").hidden = true;
    complain(problem, () => send(body, shown, key));
  } finally {
    mine.busy = $("send").disabled = false;
  }
}

function press(offered, click) {
  send({ button: offered.id }, offered.label);
  if (click.detail === 0) $("text").focus();
}

function rate(message, helpful) {
  return visit.call("POST", "feedback", { body: { trace_id: message.trace_id, helpful } }).then(() => true, complain);
}

function begin(mine, prepare = async () => {}) {
  visit?.stop?.abort();
  kept((visit = mine));
  $("log").replaceChildren();
  for (const id of ["pending", "problem", "held", "earlier"]) $(id).hidden = true;
  say("progress", "idle");
  const customer = mine.token?.startsWith("demo.") ? mine.token.slice(5) : "";
  if (demo) $("customer").value = customer;
  $("suggestions").replaceChildren(...(demo?.[customer] ?? []).map((text) => button("", text, () => send({ text }, text))));
  mine.ready = (async () => {
    await prepare();
    const messages = mine.conversation ? await mine.call("GET", "messages") : [];
    if (mine !== visit) return;
    kept(mine);
    messages.forEach(show);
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
  const earlier = kept() && new Visit(kept());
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
  if (!text || visit.busy) return;
  $("text").value = "";
  send({ text }, text);
});
$("text").addEventListener("keydown", (key) => {
  // While Chinese is being typed, Enter picks a word. Safari reports that only as code 229.
  if (key.key !== "Enter" || key.shiftKey || key.isComposing || key.keyCode === 229) return;
  key.preventDefault();
  $("composer").requestSubmit();
});
$("staff").addEventListener("click", () => send({ button: "staff" }, words[language].talk));
$("new").addEventListener("click", () => begin(new Visit(visit.isGuest ? {} : { token: visit.token })));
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
