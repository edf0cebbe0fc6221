"use strict";
// Whatever came from a comment reaches the page through textContent alone.
const STEPS = 10000;
const BARS = 40;
const $ = (selector, root = document) => root.querySelector(selector);
const content = JSON.parse($("#content").textContent);
const count = (number) => number.toLocaleString("en");
const score = (step) => (step / STEPS).toFixed(4);
const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
const between = (low, high, counts = content.counts) =>
  counts.reduce((sum, number, at) => (low <= content.steps[at] && content.steps[at] < high ? sum + number : sum), 0);
const scored = between(0, Infinity);
const kindOf = (row) => row.reason ?? "hate";
const showsReasons = content.reasons.some(([reason]) => reason !== "hate");
const FACETS = [
  { name: "reason", counts: showsReasons ? content.reasons : [], of: (row) => [row.reason] },
  { name: "target", counts: content.targets, of: (row) => row.targets },
  { name: "language", counts: content.languages, of: (row) => [row.language] },
];

let listed = [];
let current = null;
let hasUnsavedMarks = false;

function element(tag, text) {
  const made = document.createElement(tag);
  made.textContent = text;
  return made;
}

function showTotals() {
  $("#title").textContent = content.title;
  $("#read").textContent = count(content.read);
  $("#scored").textContent = count(scored);
  $("#flagged").textContent = `${count(content.flagged)} (${percent(content.flagged, scored)})`;
  $("#unscored").textContent = count(content.read - scored);
}

function showHistogram() {
  const width = STEPS / BARS;
  const heights = Array.from({ length: BARS }, (_, bar) =>
    between(bar * width, bar === BARS - 1 ? Infinity : (bar + 1) * width));
  heights.forEach((height, bar) => {
    const drawn = element("div", "");
    drawn.style.height = `${(100 * Math.log1p(height)) / Math.log1p(Math.max(1, ...heights))}%`;
    drawn.title = `${score(bar * width)} to ${score((bar + 1) * width)}: ${count(height)}`;
    $("#histogram").append(drawn);
  });
}

function showGroups() {
  $("#groups").hidden = !content.by;
  $("#by").textContent = content.by;
  for (const group of content.groups) {
    const cells = [group.name, count(group.scored), count(group.flagged), percent(group.flagged, group.scored)];
    $("#groups tbody").insertRow().append(...cells.map((cell) => element("td", cell)));
  }
  const more = content.groupCount - content.groups.length;
  $("#more-groups").textContent = more ? `and ${count(more)} more, with no more flags than these` : "";
}

function showFacet({ name, counts }) {
  $(`#${name}s`).hidden = $(`#${name}`).hidden = !counts.length;
  for (const [value, ...numbers] of counts) {
    $(`#${name}s tbody`).insertRow().append(...[value, ...numbers.map(count)].map((cell) => element("td", cell)));
    $(`#${name}`).add(new Option(value, value));
  }
  $(`#${name}`).addEventListener("change", filter);
}

function addRow(row) {
  row.text = row.parts.join("");
  row.searchable = `${row.text} ${row.group} ${row.source}`.toLowerCase();
  row.label = null;
  row.item = $("#row").content.firstElementChild.cloneNode(true);
  $(".score", row.item).textContent = score(row.step) + (showsReasons ? ` ${kindOf(row)}` : "");
  $(".right", row.item).textContent = `Right: ${kindOf(row)}`;
  $(".wrong", row.item).textContent = `Wrong: not ${kindOf(row)}`;
  $(".text", row.item).append(...row.parts.map((part, at) => element(at % 2 ? "mark" : "span", part)));
  $(".origin", row.item).textContent = [
    row.targets.length && `target: ${row.targets.join(", ")}`,
    row.language && `language: ${row.language}`,
    row.group,
    row.source,
    row.isCut && "an excerpt of a longer comment",
  ].filter(Boolean).join(" · ");
  row.item.addEventListener("click", () => select(row));
  $(".show", row.item).addEventListener("click", () => reveal(row, true));
  $(".right", row.item).addEventListener("click", () => mark(row, row.label === 1 ? null : 1));
  $(".wrong", row.item).addEventListener("click", () => mark(row, row.label === 0 ? null : 0));
  $("#rows").append(row.item);
}

function reveal(row, isShown) {
  $(".text", row.item).hidden = !isShown;
  $(".show", row.item).hidden = isShown;
}

function select(row, takesFocus = true) {
  current?.item.classList.remove("current");
  current = row ?? null;
  current?.item.classList.add("current");
  if (takesFocus) current?.item.focus();
}

function move(by) {
  select(listed[listed.indexOf(current) + by] ?? current);
}

function mark(row, label) {
  row.label = label;
  $(".right", row.item).setAttribute("aria-pressed", label === 1);
  $(".wrong", row.item).setAttribute("aria-pressed", label === 0);
  hasUnsavedMarks = true;
  showDownload();
}

const marked = () => content.rows.filter((row) => row.label !== null);

function showDownload() {
  $("#download").textContent = `Download labels (${marked().length})`;
  $("#download").disabled = !marked().length;
}

// A mark on a harm says nothing about hate, so it gets a field of its own.
const labelField = (row) => (kindOf(row) === "hate" ? "label" : `label_${row.reason}`);

function download() {
  const lines = marked().map((row) => {
    const labelled = { text: row.text, [labelField(row)]: row.label, hate_score: row.hateStep / STEPS, hate_source: row.source };
    return `${JSON.stringify(labelled)}\n`;
  });
  if (!lines.length) return;
  const link = element("a", "");
  link.href = URL.createObjectURL(new Blob(lines, { type: "application/x-ndjson" }));
  link.download = "labels.jsonl";
  link.click();
  hasUnsavedMarks = false;
}

function filter() {
  const threshold = Math.max(content.lowestThreshold, Math.round($("#threshold").value * STEPS));
  $("#threshold").value = threshold / STEPS;
  const reaching = between(threshold, Infinity);
  const forHarms = between(0, threshold, content.harmCounts);
  const isAtFloor = threshold > 0 && threshold === content.lowestThreshold;
  $("#at-threshold").textContent =
    `--threshold ${score(threshold)} flags ${count(reaching)} (${percent(reaching, scored)})` +
    (forHarms ? `, beside ${count(forHarms)} flagged for harms` : "") +
    (isAtFloor ? ". Lower scores may be the gate's; scan again with a lower threshold to go below." : "");
  [...$("#histogram").children].forEach((bar, at) =>
    bar.classList.toggle("over", ((at + 0.5) * STEPS) / BARS >= threshold));

  const query = $("#search").value.trim().toLowerCase();
  const chosen = FACETS.map(({ name, of }) => ({ of, value: $(`#${name}`).value })).filter(({ value }) => value);
  const matches = (row) => row.searchable.includes(query) && chosen.every(({ of, value }) => of(row).includes(value));
  const staysFlagged = (row) => row.hasHarm || row.hateStep >= threshold;
  for (const row of content.rows) row.item.hidden = !staysFlagged(row) || !matches(row);
  listed = content.rows.filter((row) => !row.item.hidden);
  const heldByHarms = content.rows.filter((row) => row.reason === "hate" && row.hasHarm && row.hateStep < threshold);
  const total = reaching + forHarms + heldByHarms.length;
  $("#listed").textContent = `Listing ${count(listed.length)} of ${count(total)}, highest score first.`;
  if (!listed.includes(current)) select(listed[0], false);
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  " ": () => current && reveal(current, $(".text", current.item).hidden),
  y: () => current && (mark(current, 1), move(1)),
  n: () => current && (mark(current, 0), move(1)),
  u: () => current && mark(current, null),
  d: download,
  "/": () => $("#search").focus(),
};

document.addEventListener("keydown", (event) => {
  if (event.target.matches("#search, select")) {
    if (event.key === "Escape" || event.key === "Enter") select(current);
    return;
  }
  const isControlsOwn = event.target.matches("input, button") && !/^[a-z/]$/.test(event.key);
  if (isControlsOwn || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key]();
});
$("#threshold").addEventListener("input", filter);
$("#search").addEventListener("input", filter);
$("#download").addEventListener("click", download);
$("#reveal").addEventListener("change", ({ target }) => content.rows.forEach((row) => reveal(row, target.checked)));
window.addEventListener("beforeunload", (event) => hasUnsavedMarks && marked().length && event.preventDefault());

showTotals();
showHistogram();
showGroups();
FACETS.forEach(showFacet);
content.rows.forEach(addRow);
showDownload();
$("#threshold").value = content.threshold / STEPS;
filter();
