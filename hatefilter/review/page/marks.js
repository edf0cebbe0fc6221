// Each mark is stored under its record's key, so it holds in any report with that record.
// So is the mark that was last downloaded. The browser keeps no comment text.
const storageKey = (row) => `hatefilter:${row.key}:${row.field}`;
const downloadedKey = (row) => `${storageKey(row)}:downloaded`;
const marked = () => content.rows.filter((row) => row.label !== null);
const undownloaded = () => content.rows.filter((row) => row.label !== (row.downloaded ?? null));
// Until these are downloaded again, the next report would go by the old mark, and hide them.
const outdated = () => undownloaded().filter((row) => row.downloaded !== undefined);
// A mark that was cleared after a download is downloaded as null, to take that back.
const toDownload = () => content.rows.filter((row) => row.label !== null || row.downloaded !== undefined);
// Only what was done since the page opened: the browser keeps no history of a mark.
let undoable = [];

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    $("#unsaved").hidden = false;
  }
}

function loadMarks() {
  for (const row of content.rows) row.label ??= null;
  withStorage((storage) => {
    const read = (key, row) => {
      const [, label, rule] = /^([01]|null) \d+(?: (.*))?$/s.exec(storage.getItem(key)) ?? [];
      return label && (!rule || rule === row.reason) ? JSON.parse(label) : undefined;
    };
    for (const row of content.rows) {
      const label = read(storageKey(row), row) ?? null;
      // Another tab has changed it, so undoing here would erase that.
      if (label !== row.label) undoable = undoable.filter((change) => change.row !== row);
      Object.assign(row, { label, downloaded: read(downloadedKey(row), row) });
    }
  });
}

// Rules share one label field, so a mark names its rule.
const stored = (row) => `${row.label} ${Date.now()}${isRule(row) ? ` ${row.reason}` : ""}`;

function saveMark(row, label) {
  row.label = label;
  withStorage((storage) =>
    label === null ? storage.removeItem(storageKey(row)) : storage.setItem(storageKey(row), stored(row)));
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

function labelOf(row) {
  // A field of --by must not pass for a mark, or make the line look like a scan's output.
  const groups = content.by.filter(({ field, group }) => group !== null && !/^(label(_.*)?|hate_flag|sample_(weight|draw))$/i.test(field));
  return {
    ...Object.fromEntries(groups.map(({ field, group }) =>
      [field, row.groups[group] === "(none)" ? null : row.groups[group]])),
    id: row.id,
    author: row.author,
    time: row.time,
    link: row.link,
    text: textOf(row),
    [row.field]: row.label,
    ...basisOf(row),
    hate_source: row.source,
    hate_place: row.place,
  };
}

function downloadMarks() {
  const lines = toDownload().map((row) => `${JSON.stringify(labelOf(row))}\n`);
  if (!lines.length) return;
  const link = element("a");
  link.href = URL.createObjectURL(new Blob(lines, { type: "application/x-ndjson" }));
  link.download = "labels.jsonl";
  link.click();
  for (const row of undownloaded()) {
    row.downloaded = row.label;
    withStorage((storage) => storage.setItem(downloadedKey(row), stored(row)));
  }
}

function showDownload() {
  const [fresh, changed] = [undownloaded().length, outdated().length];
  say("#download", fresh ? `Download (${count(fresh)} new)` : `Download (${count(marked().length)})`);
  $("#download").disabled = !toDownload().length;
  $("#download").classList.toggle("primary", fresh > 0);
  say("#outdated", changed &&
    `${counted(changed, "mark")} changed since the download. Download again.`);
}

window.addEventListener("beforeunload", (event) => {
  if (($("#unsaved").hidden ? outdated() : undownloaded()).length) event.preventDefault();
});
