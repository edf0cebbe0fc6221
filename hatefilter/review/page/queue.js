// Only one page of cards exists at a time, so a long queue opens as fast as a short one.
const PAGE_ROWS = 50;
const cards = new Map();
let threshold = content.threshold;
let listed = [];
let current;

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const pageOf = (row) => Math.floor(Math.max(0, listed.indexOf(row)) / PAGE_ROWS);
const isQueued = (row) => row.isFixed || row.step >= threshold;

function searchable(row) {
  const { id, author, time, day, link, reason, source, targets, groups, copies } = row;
  return (row.searchable ??= folded(
    [textOf(row), id, author, time, day, link, reason, source, targets, groups, copies].flat().join("\n")));
}

function filter() {
  const query = folded($("#search").value.trim());
  const status = $("#status").value;
  const chosen = FACETS.filter(({ select }) => select.value).map(({ of, select }) => [of, select.value]);
  listed = content.rows.filter((row) =>
    isQueued(row) &&
    (!status || String(row.label) === status) &&
    chosen.every(([of, value]) => of(row).includes(value)) &&
    (!query || searchable(row).includes(query)));
  for (const select of document.querySelectorAll("#filters select")) select.classList.toggle("chosen", select.value);
  for (const { select, buttons } of FACETS) {
    for (const button of buttons) button.ariaPressed = button.value === select.value;
  }
  const queued = content.rows.filter(isQueued).length;
  say("#listed", `Listing ${count(listed.length)} of ${count(queued)}, highest score first.`);
  say("#empty", !listed.length && (queued ? "Nothing matches the search and the filters." : "Nothing to review."));
  const pages = Math.ceil(listed.length / PAGE_ROWS);
  $("#pages").hidden = $("#page").hidden = pages < 2;
  $("#page").replaceChildren(...Array.from({ length: pages }, (_, at) => new Option(`Page ${at + 1} of ${pages}`, at)));
  current = listed[0];
  draw();
}

function draw() {
  const page = pageOf(current);
  const rows = listed.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS);
  if (rows.length !== cards.size || rows.some((row) => !cards.has(row))) {
    cards.clear();
    for (const row of rows) cards.set(row, Object.assign(makeCard(row), { onclick: (event) => press(row, event) }));
    $("#rows").replaceChildren(...cards.values());
  }
  for (const [row, card] of cards) updateCard(card, row, row === current);
  $("#page").value = page;
  $("#previous").disabled = page === 0;
  $("#next").disabled = (page + 1) * PAGE_ROWS >= listed.length;
  const done = listed.filter((row) => row.label !== null).length;
  say("#marked", `${count(done)} of ${count(listed.length)} marked`);
  Object.assign($("progress"), { max: listed.length || 1, value: done });
  say("#download", `Download labels (${count(marked().length)})`);
  $("#download").disabled = !marked().length;
  $("#undo").disabled = !undoable.length;
}

function goTo(row) {
  current = row ?? current;
  draw();
  cards.get(current)?.focus({ preventScroll: true });
  cards.get(current)?.scrollIntoView({ block: "nearest" });
}

const move = (by) => goTo(listed[listed.indexOf(current) + by]);
const turnTo = (page) => goTo(listed[page * PAGE_ROWS]);

function press(row, { target }) {
  current = row;
  if (target.matches(".right, .wrong")) {
    const label = Number(target.matches(".right"));
    setMark(row, row.label === label ? null : label);
  }
  row.isShown ||= target.matches(".show");
  // That button vanishes, and would take the focus with it.
  target.matches(".show") ? goTo(row) : draw();
}

function markCurrent(label) {
  if (!current) return;
  setMark(current, label);
  move(label === null ? 0 : 1);
}

function undo() {
  const row = takeBackMark();
  if (row && !listed.includes(row)) {
    // Nothing may change out of sight.
    for (const control of $("#filters").children) control.value = "";
    setThreshold(isQueued(row) ? threshold : Math.min(row.step, content.threshold));
  }
  goTo(listed.includes(row) ? row : current);
}

function setThreshold(step) {
  threshold = Math.min(STEPS, Math.max(content.lowestThreshold, Math.round(step)));
  showThreshold(threshold);
  filter();
}

function revealAll() {
  for (const row of content.rows) row.isShown = $("#reveal").checked;
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  arrowdown: () => move(1),
  arrowup: () => move(-1),
  home: () => goTo(listed[0]),
  end: () => goTo(listed.at(-1)),
  " ": () => current && ((current.isShown = !current.isShown), goTo(current)),
  y: () => markCurrent(1),
  n: () => markCurrent(0),
  x: () => markCurrent(null),
  u: undo,
  o: () => current && $("a", cards.get(current))?.click(),
  d: download,
  "/": () => $("#search").focus(),
};
// The slider's own step would take ten thousand presses; with Shift it is kept.
const SLIDER_KEYS = { arrowleft: -100, arrowdown: -100, arrowright: 100, arrowup: 100 };

document.addEventListener("keydown", (event) => {
  const { target } = event;
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("#search, select")) {
    if (key !== "escape" && key !== "enter") return;
    goTo(current);
    target.blur();
  } else if (target.matches("#threshold") && Object.hasOwn(SLIDER_KEYS, key) && !event.shiftKey) {
    setThreshold(threshold + SLIDER_KEYS[key]);
  } else {
    const isControlsOwn = key === " "
      ? target.matches("input, button, summary, .scrolls")
      : key.length > 1 && target.matches("input, .scrolls");
    if (isControlsOwn || !Object.hasOwn(KEYS, key)) return;
    // A key that is held down must not mark comments that nobody has read.
    if (!event.repeat || !"ynuod".includes(key)) KEYS[key]();
  }
  event.preventDefault();
});
$("#rows").addEventListener("focusin", ({ target }) => {
  current = [...cards].find(([, card]) => card.contains(target))[0];
  draw();
});
$("#threshold").oninput = ({ target }) => setThreshold(target.value * STEPS);
$("#reset").onclick = () => ($("#threshold").focus(), setThreshold(content.threshold));
$("#search").oninput = $("#status").onchange = filter;
$("#reveal").onchange = () => (revealAll(), draw());
$("#undo").onclick = undo;
$("#download").onclick = download;
$("#previous").onclick = () => turnTo(pageOf(current) - 1);
$("#next").onclick = () => turnTo(pageOf(current) + 1);
$("#page").onchange = ({ target }) => ((current = listed[target.value * PAGE_ROWS]), draw());
window.addEventListener("storage", () => (loadMarks(), draw()));

$("#figures").open = matchMedia("(min-width: 60rem)").matches;
showTotals();
showHistogram();
for (const facet of FACETS) showFacet(facet, filter);
say("#unexplained", content.rows.length > content.limits.explained &&
  `The words behind a score are highlighted in the ${count(content.limits.explained)} most urgent comments.`);
loadMarks();
revealAll();
setThreshold(threshold);
// Take up the work where it was left.
if (marked().length) goTo(listed.find((row) => row.label === null));
