// The live board: fetch the view that the address names, keep it current, and send forms to the REST API.
"use strict";

// It asks rather than listens: open streams would use up the browser's six connections, one for each tab.
const POLL_MS = 700;
const PAUSED = "What you are typing about has changed, so this view is paused. Copy your text, then reload.";
const app = document.getElementById("app");
const notice = document.getElementById("notice");
const scrolledByAddress = new Map();
let token = forThisTab.get("token");
let actor = forThisTab.get("actor") ?? remembered.get("actor") ?? "";
let shownRevision = null;
let shownAddress = null;
let shownHtml = null;
let latestRequest = 0;
let isComposing = false;
let isPressing = false;
let noticeTimer;

function say(text, seconds) {
  clearTimeout(noticeTimer);
  notice.textContent = text;
  notice.hidden = !text;
  if (seconds) noticeTimer = setTimeout(() => say(""), seconds * 1000);
}

const addressParts = () => new URLSearchParams(location.hash.slice(1));

function takeToken() {
  const address = addressParts();
  if (!address.has("token")) return;
  token = address.get("token");
  address.delete("token");
  history.replaceState(null, "", address.size ? `#${address}` : "/");
}

// Storage belongs to one port, unlike a cookie, and lets a new tab in. Only a token that worked is put there.
async function request(path, options = {}) {
  for (const tried of new Set([token, remembered.get("token")].filter(Boolean))) {
    const headers = { Authorization: `Bearer ${encodeURIComponent(tried)}`, ...options.headers };
    const response = await fetch(path, { ...options, headers }).catch(() => {
      throw new Error("Kyro has stopped. Run kyro serve, and open the address that it prints.");
    });
    if (response.status === 401) continue;
    token = tried;
    for (const place of [forThisTab, remembered]) place.set("token", token);
    return response;
  }
  throw new Error("Open the address that kyro serve printed. Its token is new at each start.");
}

function showConnection(error) {
  if (error || document.body.classList.contains("offline")) say(error?.message ?? "");
  document.body.classList.toggle("offline", Boolean(error));
}

async function load() {
  const address = location.hash.slice(1);
  const thisRequest = ++latestRequest;
  const response = await request(`/board/page?${address}`);
  if (!response.ok) throw new Error(refusalText((await response.json()).error));
  const html = await response.text();
  if (thisRequest !== latestRequest || address !== location.hash.slice(1)) return;
  if (address === shownAddress && (isComposing || isPressing)) return;
  if (address !== shownAddress) replace(parsed(html));
  else if (html !== shownHtml) update(parsed(html));
  shownHtml = html;
  pinScope();
  shownAddress = location.hash.slice(1);
  shownRevision = response.headers.get("Kyro-Revision");
  document.getElementById("actor").value = actor;
}

function parsed(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  all("form", template.content).forEach(noteAsSent);
  return template.content;
}

// An address with no scope means the active one, and the tab must not follow when another becomes active.
function pinScope() {
  const { scope } = shownView().dataset;
  if (!scope || addressParts().get("scope")) return;
  history.replaceState(null, "", `#${new URLSearchParams({ scope, ...Object.fromEntries(addressParts()) })}`);
}

function setPaused(paused) {
  if (paused || notice.textContent === PAUSED) say(paused ? PAUSED : "");
  document.body.classList.toggle("paused", paused);
  all("form[data-verb]", app).forEach(showReadiness);
}

// Return a function that scrolls the page and its boxes back to where they are now.
function noteScrolling() {
  const boxes = all("[data-scroll]", app).map((box) => [box.id, box.scrollLeft, box.scrollTop]);
  const height = scrollY;
  return () => {
    for (const [id, left, top] of boxes) document.getElementById(id)?.scrollTo(left, top);
    scrollTo(0, height);
  };
}

function replace(fresh) {
  const focused = document.activeElement;
  scrolledByAddress.set(shownAddress, noteScrolling());
  seen.clear();
  // The person may have begun to type before the search view came.
  if (focused.form?.id === "search" && addressParts().get("view") === "search" && !addressParts().has("item")) {
    fresh.getElementById("search").replaceWith(focused.form);
  }
  app.replaceChildren(fresh);
  // An earlier filter could hide the record that the address names.
  all(addressParts().has("item") ? "form[data-verb]" : "form", app).forEach(restoreDraft);
  setPaused(false);
  arrive();
  if (!namedRecord()) scrolledByAddress.get(location.hash.slice(1))?.();
  if (focused.matches("select[id]")) document.getElementById(focused.id)?.focus();
}

// Swap in a newer copy of the same view, and keep the person's place in it and all that they typed.
function update(fresh) {
  const wouldLoseText = all("form[data-verb]", app).some((form) => draftOf(form) && !fresh.getElementById(form.id));
  if (wouldLoseText && !app.querySelector("[data-sent]")) return setPaused(true);
  const focused = document.activeElement;
  const findFocused = finderOf(focused);
  const scrollBack = noteScrolling();
  const wereKeysOpen = document.getElementById("keys").matches(":popover-open");
  for (const details of all("details[id]", app)) fresh.getElementById(details.id)?.toggleAttribute("open", details.open);
  all("form", fresh).forEach(carryOver);
  app.replaceChildren(fresh);
  setPaused(false);
  finishView();
  scrollBack();
  (focused.isConnected ? focused : findFocused())?.focus({ preventScroll: true });
  document.getElementById("keys").togglePopover(wereKeysOpen);
}

// A form that has not changed stays, with its caret and its undo history. Another is filled in from its draft.
function carryOver(form) {
  const old = document.getElementById(form.id);
  if (old && !old.dataset.sent && asSent.get(old).markup === asSent.get(form).markup) form.replaceWith(old);
  else restoreDraft(form);
}

// Return a function that finds the element's counterpart once the page has been replaced.
function finderOf(element) {
  if (element.id) return () => document.getElementById(element.id);
  if (element.matches("summary")) return () => document.getElementById(element.parentElement.id)?.querySelector("summary");
  if (element.matches("input, textarea, select")) {
    const [id, key] = [element.form.id, fieldKey(element)];
    const index = fieldsWithKey(element.form, key).indexOf(element);
    return () => document.getElementById(id) && fieldsWithKey(document.getElementById(id), key)[index];
  }
  const kind = element.closest("aside") ? "nav a" : element.matches("[data-row]") ? "[data-row]" : "main a";
  return () => app.querySelector(`${kind}[href="${CSS.escape(element.getAttribute("href"))}"]`);
}

async function refresh() {
  try {
    const isCurrent = shownAddress === location.hash.slice(1) && shownRevision === (await (await request("/board/revision")).text());
    if (!isCurrent) await load();
    showConnection(null);
  } catch (error) {
    showConnection(error);
  }
}

async function poll() {
  if (!document.hidden || shownAddress === null) await refresh();
  setTimeout(poll, POLL_MS);
}

async function write(verb, given) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(given) };
  const answer = await (await request(`/api/v1/${verb}`, options)).json();
  if (answer.error?.code !== "CONFIRMATION_REQUIRED" || given.yes) return answer;
  if (!confirm(`The policy asks you to ${answer.error.message}.`)) throw new Error("Not confirmed, so nothing changed.");
  return write(verb, { ...given, yes: true });
}

const refusalText = (error) => `${error.message}\n${error.remedy}`;

async function send(form, button) {
  if (form.ariaBusy || isPaused()) return;
  const output = form.querySelector("output");
  const key = draftKey(form);
  form.ariaBusy = "true";
  output.value = "";
  try {
    const who = { scope: shownView().dataset.scope, actor: actor.trim() || "user" };
    const answer = await write(form.dataset.verb, { ...who, ...argumentsOf(form, button) });
    if (answer.ok) {
      // The form stays busy until the next page replaces it.
      forThisTab.remove(key);
      seen.delete(form.id);
      form.dataset.sent = "true";
      shownRevision = shownHtml = null;
      say([answer.data.message, ...answer.data.warnings].join("\n"), 5);
      return refresh();
    }
    output.value = refusalText(answer.error);
  } catch (error) {
    output.value = error.message;
  }
  form.ariaBusy = null;
  await refresh();
}

function navigate(parts) {
  const address = Object.entries({ scope: shownView().dataset.scope, ...parts });
  location.hash = new URLSearchParams(address.filter(([, value]) => value));
}

addEventListener("submit", ({ target: form, submitter }) => {
  if (form.dataset.verb) send(form, submitter);
  if (form.id !== "search") return;
  dropDraft(form);
  navigate({ view: "search", item: new FormData(form).get("item") });
});
addEventListener("input", ({ target: field }) => {
  if (field.id !== "actor") return;
  actor = field.value;
  for (const place of [forThisTab, remembered]) place.set("actor", actor);
});
addEventListener("change", ({ target: field }) => {
  const view = shownView().dataset.view;
  const item = view === "search" && addressParts().get("item");
  if (field.id === "scope") navigate({ scope: field.value, view: view === "task" ? "sprint" : view, item });
  if (field.id === "trace-task") navigate({ view, item: field.value });
});
// Replacing the page would cut short an input method's word, or lose a click between press and release.
addEventListener("compositionstart", () => (isComposing = true));
addEventListener("compositionend", () => (isComposing = false));
for (const kind of ["pointerdown", "pointerup", "pointercancel", "pointermove"]) {
  addEventListener(kind, (event) => (isPressing = event.buttons > 0));
}
addEventListener("hashchange", () => {
  takeToken();
  refresh();
});
forThisTab.set("actor", actor);
takeToken();
poll();
