// The live board: fetch the view that the address names, keep it current, and send forms to the REST API.
"use strict";

// It asks rather than listens: open streams would use up the browser's six connections, one for each tab.
const POLL_MS = 700;
const PAUSED = "What you are typing about has changed, so this view is paused. Copy your text, then reload.";
const app = document.getElementById("app");
const notice = document.getElementById("notice");
const editedForms = new WeakSet();
let token = null;
let shownRevision = null;
let shownAddress = null;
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

// Storage belongs to one port, unlike a cookie, and lets a new tab of the board in.
function takeToken() {
  const address = new URLSearchParams(location.hash.slice(1));
  if (!address.has("token")) return;
  token = address.get("token");
  remembered.set("token", token);
  address.delete("token");
  history.replaceState(null, "", address.size ? `#${address}` : "/");
}

async function request(path, options = {}) {
  const headers = { Authorization: `Bearer ${remembered.get("token") ?? token}`, ...options.headers };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("Kyro has stopped. Run kyro serve, and open the address that it prints.");
  });
  if (response.status === 401) throw new Error("Open the address that kyro serve printed. Its token is new at each start.");
  return response;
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
  const template = document.createElement("template");
  template.innerHTML = await response.text();
  if (thisRequest !== latestRequest) return;
  if (address !== shownAddress) {
    if (notice.textContent === PAUSED) say("");
    app.replaceChildren(template.content);
    arrive();
  } else if (isComposing || isPressing) {
    return;
  } else {
    update(template.content);
  }
  shownAddress = address;
  shownRevision = response.headers.get("Kyro-Revision");
  const actor = document.getElementById("actor");
  if (actor !== document.activeElement) actor.value = remembered.get("actor") ?? "";
}

// Swap in a newer copy of the same view, and keep the person's place in it and all that they typed.
function update(fresh) {
  const focused = document.activeElement;
  const inUse = all("form", app).filter((form) => editedForms.has(form) || form.contains(focused));
  // An address that names no scope follows the active one, where the same id means another task or debt.
  const isSameScope = fresh.querySelector(".view").dataset.scope === shownView().dataset.scope;
  const successorOf = (form) => isSameScope && fresh.getElementById(form.id);
  if (inUse.some((form) => editedForms.has(form) && "verb" in form.dataset && !successorOf(form))) {
    say(PAUSED);
    return;
  }
  if (notice.textContent === PAUSED) say("");
  const scrolled = all("[data-scroll]", app).map((box) => [box.id, box.scrollLeft, box.scrollTop]);
  const focusedAt = locate(focused);
  const wereKeysOpen = document.getElementById("keys").matches(":popover-open");
  for (const details of all("details[id]", app)) fresh.getElementById(details.id)?.toggleAttribute("open", details.open);
  for (const form of inUse) {
    const successor = successorOf(form);
    // An untouched form with the focus on a button may have other buttons by now.
    if (!successor || (!editedForms.has(form) && focused.matches("button"))) continue;
    form.dataset.latestDigest = successor.elements.digest?.value ?? "";
    successor.replaceWith(form);
  }
  app.replaceChildren(fresh);
  finishView();
  for (const [id, left, top] of scrolled) document.getElementById(id)?.scrollTo(left, top);
  (focused.isConnected ? focused : focusedAt && app.querySelector(focusedAt))?.focus({ preventScroll: true });
  document.getElementById("keys").togglePopover(wereKeysOpen);
}

function locate(element) {
  if (element.id) return `#${CSS.escape(element.id)}`;
  if (element.matches("summary")) return `#${CSS.escape(element.parentElement.id)} > summary`;
  if (!element.matches("a")) return null;
  const kind = element.closest("aside") ? "nav a" : element.matches("[data-row]") ? "[data-row]" : "main a";
  return `${kind}[href="${CSS.escape(element.getAttribute("href"))}"]`;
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

function argumentsOf(form, button) {
  const given = { scope: shownView().dataset.scope, actor: remembered.get("actor")?.trim() || "user" };
  for (const field of form.elements) {
    if (!field.name || !field.value.trim() || (field.matches("button") && field !== button)) continue;
    const prefix = field.dataset.prefix ?? form.querySelector(`[data-prefix-of="${field.name}"]`)?.value ?? "";
    if ("list" in field.dataset) (given[field.name] ??= []).push(prefix + field.value);
    else given[field.name] = field.value;
  }
  return given;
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
  if (form.ariaBusy) return;
  const output = form.querySelector("output");
  form.ariaBusy = "true";
  try {
    const answer = await write(form.dataset.verb, argumentsOf(form, button));
    if (answer.ok) {
      form.reset();
      editedForms.delete(form);
      output.value = "";
      say([answer.data.message, ...answer.data.warnings].join("\n"), 5);
    } else if (answer.error.code === "REVIEW_REQUEST_DIVERGED") {
      // A verdict is for the evidence that was on the page when the person began it.
      editedForms.add(form);
      await load();
      form.elements.digest.value = form.dataset.latestDigest;
      output.value = "The task or its evidence changed while you were reviewing. Read it again, then give your verdict.";
    } else {
      output.value = refusalText(answer.error);
    }
  } catch (error) {
    output.value = error.message;
  }
  form.ariaBusy = null;
  await refresh();
}

function navigate(parts) {
  location.hash = new URLSearchParams({ scope: shownView().dataset.scope, ...parts });
}

addEventListener("submit", ({ target: form, submitter }) => {
  if (form.dataset.verb) send(form, submitter);
  if (form.id === "search") navigate({ view: "search", item: new FormData(form).get("item") });
});
addEventListener("input", ({ target: field }) => {
  if (field.form) editedForms.add(field.form);
  if (field.id === "actor") remembered.set("actor", field.value);
});
addEventListener("change", ({ target: field }) => {
  const view = shownView().dataset.view;
  if (field.id === "scope") navigate({ scope: field.value, view: view === "task" ? "sprint" : view });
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
takeToken();
poll();
