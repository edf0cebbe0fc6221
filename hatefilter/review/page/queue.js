// Only one page of cards exists at a time, so a long queue opens as fast as a short one.
const PAGE_ROWS = 50;
const cards = new Map();
const VIEW_PREFIX = "hatefilter-view:";
// Null lists the flags as they were scanned, whatever each night's threshold. A number goes by scores.
let threshold = null;
let terms = [];
let listed = [];
let current;

const pageOf = (row) => Math.floor(Math.max(0, listed.indexOf(row)) / PAGE_ROWS);
const isQueued = (row) =>
  row.label !== null || row.isFixed || (threshold === null ? row.reason : row.points >= threshold);
const controls = () => [...$("#filters").children];

function saveView() {
  const view = { stamp: content.stamp, threshold, values: controls().map(({ value }) => value) };
  withStorage((storage) => storage.setItem(VIEW_PREFIX + location.pathname, JSON.stringify(view)));
}

function restoreView() {
  const saved = withStorage((storage) => JSON.parse(storage.getItem(VIEW_PREFIX + location.pathname)));
  const view = saved?.stamp === content.stamp ? saved : { threshold: null, values: [] };
  controls().forEach((control, at) => (control.value = view.values[at] ?? ""));
  setThreshold(view.threshold);
}

function showUnlisted(matching) {
  const isNarrowed = controls().some(({ value }) => value);
  const others = isNarrowed ? matching.filter((row) => !isQueued(row)) : [];
  const below = others.filter((row) => row.points < (threshold ?? content.threshold)).length;
  const absent = terms.length ? content.records + content.edits - content.rows.length : 0;
  say("#unlisted p",
    below && `Matches below the slider: ${count(below)}.`,
    others.length > below && `Matches above it that were not flagged: ${count(others.length - below)}.`,
    absent && `Not searched: ${counted(absent, "record")} that this page does not hold.`);
  $("#lower").hidden = !others.length;
  $("#unlisted").hidden = !others.length && !absent;
  say("#empty", !listed.length && !others.length &&
    (isNarrowed ? "Nothing on this page matches the search and the filters." : "Nothing to review."));
}

function filter() {
  terms = termsOf($("#search").value);
  const status = $("#status").value;
  const chosen = FACETS.filter(({ select }) => select.value).map(({ of, select }) => [of, select.value]);
  const matching = content.rows.filter((row) =>
    (!status || String(row.label) === status) &&
    chosen.every(([of, value]) => of(row).includes(value)) &&
    hasTerms(row, terms));
  listed = matching.filter(isQueued);
  for (const select of document.querySelectorAll("#filters select")) select.classList.toggle("chosen", select.value);
  for (const { select, buttons } of FACETS) {
    for (const button of buttons) button.ariaPressed = button.value === select.value;
  }
  say("#listed", `Listing ${count(listed.length)} of ${count(content.rows.filter(isQueued).length)}, ${ORDER}.`);
  showUnlisted(matching);
  const pages = Math.ceil(listed.length / PAGE_ROWS);
  $("#pages").hidden = $("#page").hidden = pages < 2;
  $("#page").replaceChildren(...Array.from({ length: pages }, (_, at) => new Option(`Page ${at + 1} of ${pages}`, at)));
  current = listed[0];
  cards.clear();
  $("#rows").replaceChildren();
  draw();
  saveView();
}

function draw() {
  const page = pageOf(current);
  const rows = listed.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS);
  if (rows.length !== cards.size || rows.some((row) => !cards.has(row))) {
    cards.clear();
    for (const row of rows) {
      cards.set(row, Object.assign(makeCard(row, terms), { onclick: (event) => press(row, event) }));
    }
    $("#rows").replaceChildren(...cards.values());
  }
  for (const [row, card] of cards) updateCard(card, row, row === current);
  $("#page").value = page;
  $("#previous").disabled = page === 0;
  $("#next").disabled = (page + 1) * PAGE_ROWS >= listed.length;
  const done = listed.filter((row) => row.label !== null).length;
  say("#marked", `${count(done)} of ${count(listed.length)} marked`);
  Object.assign($("progress"), { max: listed.length || 1, value: done });
  showDownload();
  $("#undo").disabled = !undoable.length;
}

function focusCurrent() {
  draw();
  cards.get(current)?.focus({ preventScroll: true });
}

function goTo(row) {
  current = row ?? current;
  focusCurrent();
  cards.get(current)?.scrollIntoView({ block: "nearest" });
}

const move = (by) => goTo(listed[listed.indexOf(current) + by]);
const turnTo = (page) => goTo(listed[page * PAGE_ROWS]);

function press(row, { target, detail }) {
  // The first click may have moved the card, so that the second would fall on another button.
  if (detail > 1 && target.matches("button")) return focusCurrent();
  current = row;
  if (target.matches(".right, .wrong")) setMark(row, Number(target.matches(".right")));
  if (target.matches(".clear")) setMark(row, null);
  row.isShown ||= target.matches(".show");
  // After a click, space must show the text. And a button that goes would take the focus with it.
  target.matches(detail ? "button" : ".show, .clear") ? focusCurrent() : draw();
}

function markCurrent(label) {
  setMark(current, label);
  move(label === null ? 0 : 1);
}

function undo() {
  const row = takeBackMark();
  if (row && !listed.includes(row)) {
    // Nothing may change out of sight.
    for (const control of controls()) control.value = "";
    setThreshold(isQueued(row) ? threshold : row.reason ? null : row.points);
  }
  goTo(listed.includes(row) ? row : current);
}

function download() {
  downloadMarks();
  draw();
}

function onMarksElsewhere() {
  loadMarks();
  draw();
}

function setThreshold(points) {
  threshold = points === null ? null : Math.min(SCALE, Math.max(content.lowestThreshold, Math.round(points)));
  showThreshold(threshold);
  filter();
}

function revealAll() {
  for (const row of content.rows) row.isShown = $("#reveal").checked;
}
