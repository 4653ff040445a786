// The live board's forms: what was typed in them, which evidence a reviewer has seen, and what they send.
"use strict";

const DOUBLE_CLICK_MS = 600;
const DOUBLE_CLICK_PX = 5;
// Each form as the server sent it, before anything was typed or restored.
const asSent = new WeakMap();
// By form id, the digest of the evidence that the reviewer has seen since opening this address.
const seen = new Map();
let lastClick = null;

const isPaused = () => document.body.classList.contains("paused");

// The same form id means another task or debt in another scope.
const draftKey = (form) => `draft ${shownView().dataset.scope} ${form.id}`;
const draftOf = (form) => JSON.parse(forThisTab.get(draftKey(form)) ?? "null");
const dropDraft = (form) => forThisTab.remove(draftKey(form));

// A waiver's key is its criterion's text, so that it stays with the criterion when the numbers change.
const fieldKey = (field) => field.dataset.key ?? field.name;
const typedFields = (form) => all("input:not([type=hidden]), textarea, select", form).filter(fieldKey);
const fieldsWithKey = (form, key) => typedFields(form).filter((field) => fieldKey(field) === key);

function valuesOf(form) {
  const values = {};
  for (const field of typedFields(form)) (values[fieldKey(field)] ??= []).push(field.value);
  return values;
}

function saveDraft(form) {
  const values = valuesOf(form);
  if (JSON.stringify(values) === asSent.get(form).values) dropDraft(form);
  else forThisTab.set(draftKey(form), JSON.stringify({ values, seen: seen.get(form.id) }));
}

function noteAsSent(form) {
  asSent.set(form, { markup: form.outerHTML, values: JSON.stringify(valuesOf(form)) });
}

function restoreDraft(form) {
  const draft = draftOf(form);
  if (!draft) return;
  if (draft.seen) seen.set(form.id, draft.seen);
  for (const _ of draft.values.findings?.slice(1) ?? []) addFinding(form);
  for (const [key, values] of Object.entries(draft.values)) {
    fieldsWithKey(form, key).forEach((field, index) => (field.value = values[index] ?? ""));
  }
  for (const details of all("details", form)) details.open ||= typedFields(details).some((field) => field.value);
}

function addFinding(form) {
  const last = all("[data-finding]", form).at(-1);
  const row = last.cloneNode(true);
  row.querySelector("textarea").value = "";
  last.after(row);
  last.querySelector("[data-add]").remove();
  return row;
}

// A verdict is for the evidence that the person has seen, so new evidence must be acknowledged first.
function showReadiness(form) {
  const digest = form.elements.digest?.value;
  if (!seen.has(form.id)) seen.set(form.id, digest);
  const hasChanged = digest !== seen.get(form.id);
  form.querySelector("[data-changed]")?.toggleAttribute("hidden", !hasChanged);
  for (const button of all("button:not([type=button], [hidden])", form)) button.disabled = hasChanged || isPaused();
}

function argumentsOf(form, button) {
  const given = {};
  for (const field of form.elements) {
    if (!field.name || !field.value.trim() || (field.matches("button") && field !== button)) continue;
    const prefix = field.dataset.prefix ?? field.closest("[data-finding]")?.querySelector("select").value ?? "";
    if ("list" in field.dataset) (given[field.name] ??= []).push(prefix + field.value);
    else given[field.name] = field.value;
  }
  if (given.verdict === "fail" && !given.findings) {
    form.querySelector("textarea").focus();
    throw new Error("Write a finding first, so that the maker knows what to change.");
  }
  return given;
}

// The first click of a double click can put another button under the pointer.
function isStrayClick(click) {
  const first = lastClick;
  if (!first || !click.detail || click.target === first.target) return false;
  const distance = Math.hypot(click.clientX - first.clientX, click.clientY - first.clientY);
  return click.timeStamp - first.timeStamp < DOUBLE_CLICK_MS && distance < DOUBLE_CLICK_PX;
}

addEventListener("click", (click) => {
  if (isStrayClick(click)) return click.preventDefault();
  const button = click.target.closest("form[data-verb] button");
  lastClick = button && click;
  if (!button || button.type !== "button") return;
  const form = button.form;
  if ("add" in button.dataset) return addFinding(form).querySelector("textarea").focus();
  seen.set(form.id, form.elements.digest.value);
  saveDraft(form);
  showReadiness(form);
});
addEventListener("input", ({ target: field }) => field.form && saveDraft(field.form));
