// Each mark is stored under its record's key, so it holds in any report with that record.
// The browser keeps no comment text.
const storageKey = (row) => `hatefilter:${row.key}:${row.field}`;
const marked = () => content.rows.filter((row) => row.label !== null);
let undoable = [];
let hasUnsavedMarks = false;

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    $("#unsaved").hidden = false;
  }
}

function loadMarks() {
  for (const row of content.rows) row.label = null;
  withStorage((storage) => {
    for (const row of content.rows) {
      const stored = /^([01]) (\d+)$/.exec(storage.getItem(storageKey(row)));
      if (stored) [row.label, row.markedAt] = stored.slice(1).map(Number);
    }
  });
  undoable = marked().sort((a, b) => a.markedAt - b.markedAt).map((row) => ({ row, label: null }));
}

function saveMark(row, label) {
  row.label = label;
  withStorage((storage) =>
    label === null ? storage.removeItem(storageKey(row)) : storage.setItem(storageKey(row), `${label} ${Date.now()}`));
  hasUnsavedMarks = !$("#unsaved").hidden;
}

function setMark(row, label) {
  if (row.label === label) return;
  undoable.push({ row, label: row.label });
  saveMark(row, label);
}

function takeBackMark() {
  const last = undoable.pop();
  if (last) saveMark(last.row, last.label);
  return last?.row;
}

function download() {
  const lines = marked().map((row) => `${JSON.stringify({
    id: row.id,
    author: row.author,
    time: row.time,
    link: row.link,
    text: textOf(row),
    [row.field]: row.label,
    hate_score: row.step < 0 ? null : row.step / STEPS,
    hate_reason: row.reason,
    hate_source: row.source,
  })}\n`);
  if (!lines.length) return;
  const link = element("a");
  link.href = URL.createObjectURL(new Blob(lines, { type: "application/x-ndjson" }));
  link.download = "labels.jsonl";
  link.click();
  hasUnsavedMarks = false;
}

window.addEventListener("beforeunload", (event) => hasUnsavedMarks && event.preventDefault());
