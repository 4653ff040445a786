// What the live board and the report share: theme, keys, filters and local times.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const shownView = () => document.querySelector(":target")?.closest(".view") ?? document.querySelector(".view");

// A browser may refuse storage, most often to a page opened from a file. Values then last as long as the page.
function storage(name) {
  const inPage = new Map();
  const attempt = (stored, otherwise) => {
    try {
      return stored(window[name]);
    } catch {
      return otherwise();
    }
  };
  return {
    get: (key) => inPage.get(key) ?? attempt((store) => store.getItem(key), () => null),
    set: (key, value) => attempt((store) => store.setItem(key, value), () => inPage.set(key, value)),
    remove: (key) => inPage.delete(key) || attempt((store) => store.removeItem(key), () => null),
  };
}
const remembered = storage("localStorage");
const forThisTab = storage("sessionStorage");

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  remembered.set("theme", root.dataset.theme);
}

function hasWords(element, query) {
  const text = element.textContent.toLowerCase();
  return query.toLowerCase().split(/\s+/).every((word) => text.includes(word));
}

function applyFilter(field) {
  for (const row of all("[data-row]", field.closest(".view"))) row.hidden = !hasWords(row, field.value);
}

function moveFocus(step) {
  const rows = all("[data-row]", shownView()).filter((row) => row.checkVisibility());
  const row = rows[rows.findIndex((row) => row.contains(document.activeElement)) + step] ?? rows.at(step > 0 ? 0 : -1);
  (row?.querySelector("summary") ?? row)?.focus();
}

const goTo = (link) => link?.click();
const focusFilter = () => (shownView().querySelector("[type=search]") ?? document.querySelector("#search input"))?.focus();

const searchBox = () => document.querySelector("#search input") ?? shownView().querySelector("[type=search]");

// The box takes the focus at once, so that the next keys are text and not shortcuts.
function openSearch() {
  if (shownView().dataset.view !== "search") location.hash = document.querySelector("nav [data-view=search]").hash;
  document.getElementById("search")?.removeAttribute("hidden");
  searchBox().focus();
  searchBox().select();
}

const localTime = new Intl.DateTimeFormat(undefined, {
  month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23",
});

function finishView() {
  const view = shownView();
  if (!view) return;
  document.title = `${view.querySelector("h1").textContent} · Kyro`;
  const current = view.dataset.view === "task" ? "sprint" : view.dataset.view;
  for (const link of all("nav a")) link.ariaCurrent = link.dataset.view === current ? "page" : null;
  for (const time of all("time", view)) {
    const moment = new Date(time.dateTime);
    if (time.dateTime.includes("T") && !isNaN(moment)) time.textContent = localTime.format(moment);
  }
  all("[data-filter]", view).filter((field) => field.value).forEach(applyFilter);
  namedRecord()?.classList.add("named");
  if (view.querySelector(".graph")) finishGraph();
}

function namedRecord() {
  const item = new URLSearchParams(location.hash.slice(1)).get("item");
  return all("[data-item]", shownView()).find((record) => record.dataset.item === item);
}

function showRecord(record) {
  if (record.matches("details")) {
    for (const details of all("details[data-item]", shownView())) details.open = details === record;
  }
  record.hidden = false;
  record.scrollIntoView({ block: record.offsetHeight > innerHeight ? "start" : "center" });
}

function arrive() {
  for (const record of all(".named")) record.classList.remove("named");
  finishView();
  document.querySelector("nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  scrollTo(0, 0);
  if (namedRecord()) showRecord(namedRecord());
  if (shownView().dataset.view === "search") searchBox().focus();
}

const KEYS = {
  j: () => moveFocus(1),
  k: () => moveFocus(-1),
  t: switchTheme,
  f: focusFilter,
  "/": openSearch,
  "?": () => document.getElementById("keys").togglePopover(),
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !shownView()) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") event.target.blur();
  } else if (/^[1-9]$/.test(event.key)) {
    event.preventDefault();
    goTo(all("nav a")[event.key - 1]);
  } else if (event.key in KEYS) {
    event.preventDefault();
    KEYS[event.key]();
  }
});
addEventListener("click", ({ target }) => {
  if (target.id === "theme") switchTheme();
  if (target.closest("nav [data-view=search]")) openSearch();
});
addEventListener("input", (event) => event.target.matches("[data-filter]") && applyFilter(event.target));
addEventListener("submit", (event) => event.preventDefault());

if (remembered.get("theme")) document.documentElement.dataset.theme = remembered.get("theme");
if (document.body.classList.contains("report")) {
  addEventListener("hashchange", arrive);
  addEventListener("load", arrive);
}
