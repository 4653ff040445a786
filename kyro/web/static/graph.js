// The dependency graph: zoom, find a task, and show what it waits for.
"use strict";

const ZOOM_STEP = 1.25;
const [LEAST_ZOOM, LEAST_READABLE_ZOOM, MOST_ZOOM] = [0.1, 0.8, 2];
// By the id of a graph's canvas, so that they outlast an update of the page.
const zooms = new Map();
const chosenTasks = new Map();

const shownCanvas = () => shownView().querySelector(".canvas");
const graphSize = () => shownCanvas().querySelector(".graph").viewBox.baseVal;
const zoomToFitWidth = () => Math.min((shownCanvas().clientWidth - 12) / graphSize().width, 1);

function zoomToFit() {
  const height = parseFloat(getComputedStyle(shownCanvas()).maxHeight) - 12;
  return Math.min(zoomToFitWidth(), height / graphSize().height);
}

function shownZoom() {
  const fitted = zoomToFitWidth();
  return zooms.get(shownCanvas().id) ?? (fitted < LEAST_READABLE_ZOOM ? 1 : fitted);
}

function drawAtZoom(zoom) {
  const graph = shownCanvas().querySelector(".graph");
  for (const side of ["width", "height"]) graph.setAttribute(side, graphSize()[side] * zoom);
}

// What is in the middle of the canvas stays there.
function changeZoom(how) {
  const canvas = shownCanvas();
  const before = shownZoom();
  const stepped = Math.min(Math.max(how === "in" ? before * ZOOM_STEP : before / ZOOM_STEP, LEAST_ZOOM), MOST_ZOOM);
  const zoom = how === "fit" ? zoomToFit() : stepped;
  const [x, y] = [canvas.scrollLeft + canvas.clientWidth / 2, canvas.scrollTop + canvas.clientHeight / 2];
  zooms.set(canvas.id, zoom);
  drawAtZoom(zoom);
  canvas.scrollTo((x * zoom) / before - canvas.clientWidth / 2, (y * zoom) / before - canvas.clientHeight / 2);
}

function choose(id = "") {
  const view = shownView();
  chosenTasks.set(shownCanvas().id, id);
  for (const line of all("[data-about]", view)) line.hidden = line.dataset.about !== id;
  for (const node of all(".node", view)) node.classList.toggle("chosen", node.dataset.id === id);
  for (const edge of all(".edge", view)) edge.classList.toggle("chosen", [edge.dataset.from, edge.dataset.to].includes(id));
}

// Dim the tasks that do not match, and return the best of those that do.
function markMatches() {
  const query = shownView().querySelector("[data-find]").value.trim().toLowerCase();
  const nodes = all(".node", shownView());
  const named = nodes.filter((node) => node.dataset.id.toLowerCase() === query);
  const matches = named.length ? named : nodes.filter((node) => hasWords(node, query));
  for (const node of nodes) node.classList.toggle("dim", !matches.includes(node));
  return query ? matches[0] : undefined;
}

function findTask() {
  const node = markMatches();
  choose(node?.dataset.id);
  if (!node) return;
  if (shownZoom() < LEAST_READABLE_ZOOM) zooms.set(shownCanvas().id, 1);
  drawAtZoom(shownZoom());
  const [box, frame] = [node.getBoundingClientRect(), shownCanvas().getBoundingClientRect()];
  shownCanvas().scrollBy(box.x - frame.x + (box.width - frame.width) / 2, box.y - frame.y + (box.height - frame.height) / 2);
}

function finishGraph() {
  drawAtZoom(shownZoom());
  markMatches();
  choose(chosenTasks.get(shownCanvas().id));
}

addEventListener("click", ({ target }) => target.dataset.zoom && changeZoom(target.dataset.zoom));
addEventListener("input", ({ target }) => target.matches("[data-find]") && findTask());
for (const kind of ["pointermove", "focusin"]) {
  addEventListener(kind, ({ target }) => {
    const node = target.closest?.(".node:not(.chosen)");
    if (node) choose(node.dataset.id);
  });
}
