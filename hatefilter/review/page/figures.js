const BARS = 40;
const TABLE_ROWS = 8;
const ORDER = "highest score first";
const { records, hateFlags, otherFlags, waitingMisses } = content.histogram;
const scored = content.records - content.unscored;
const between = (low, high, counts) =>
  counts.reduce((sum, [points, number]) => (low <= points && points < high ? sum + number : sum), 0);
// A flag that was judged wrong counts against nobody.
const standing = ({ flagged, wrong = 0 }) => flagged - wrong;
const COLUMNS = [
  { heading: "flags", needs: "flagged", cell: (counts) => count(standing(counts)) },
  { heading: "right", needs: "right", cell: (counts) => count(counts.right) },
  { heading: "records", needs: "records", cell: (counts) => count(counts.records) },
  { heading: "share", needs: "records", cell: (counts) => percent(standing(counts), counts.records) },
];
const showsReasons = content.reasons.some(([reason]) => reason !== "hate");

// Each is a table and a filter. Its rows are a name and its counts.
const FACETS = [
  {
    name: "day",
    rows: content.days.toReversed(),
    of: (row) => [row.day],
    note: content.undated && `No date: ${counted(content.undated, "record")}.`,
  },
  ...content.by.map(({ field, group, rows, values }) => {
    const shown = group === null ? rows.filter(([, counts]) => standing(counts)) : rows;
    return {
      name: field,
      id: group === null ? "author" : `group${group || ""}`,
      rows: shown,
      of: (row) => [group === null ? row.author : row.groups[group]],
      note: [
        values > shown.length &&
          `${count(values - shown.length)} more, with no ${shown.length < rows.length ? "flags" : "more flags than these"}.`,
        content.decided.flagged && "Flags that were marked wrong are left out; “right” were confirmed.",
      ].filter(Boolean).join(" "),
    };
  }),
  { name: "reason", rows: showsReasons ? content.reasons : [], of: (row) => [row.reason] },
  { name: "target", rows: content.targets, of: (row) => row.targets ?? [] },
  { name: "language", rows: content.languages, of: (row) => [row.language] },
].filter(({ rows }) => rows.length);

function choicesFor(row) {
  if (!row.reason) return ["Missed: hate", "Not hate"];
  return isRule(row) ? ["Right", "Wrong"] : [`Right: ${row.reason}`, `Wrong: not ${row.reason}`];
}

function badgeFor(row) {
  if (isRule(row)) return row.reason;
  return `${score(row.harmPoints ?? row.points)} ${row.reason ?? "not flagged"}`;
}

const basisOf = (row) => ({ hate_score: row.points < 0 ? null : row.points / SCALE, hate_reason: row.reason });

function showFigures(onChoice) {
  $("#figures").open = matchMedia("(min-width: 60rem)").matches;
  showTotals();
  if (content.prevalence) showPrevalence(content.prevalence);
  showHistogram();
  for (const facet of FACETS) showFacet(facet, onChoice);
  say("#unexplained", content.rows.length > content.limits.explained &&
    `The words behind a score are highlighted in the ${count(content.limits.explained)} most urgent comments.`);
}

function showTotals() {
  const again = [
    content.repeated && counted(content.repeated, "repeated record"),
    content.edits && counted(content.edits, "edit"),
  ].filter(Boolean).join(" and ");
  say("#title", content.title, again && `(${again} counted once)`);
  $("#gaps").hidden = !content.gaps.length;
  $("#gaps").append(...content.gaps.map((gap) => element("p", gap)));
  say("#read", count(content.records));
  say("#scored", count(scored));
  say("#flagged", `${count(content.flagged)} (${percent(content.flagged, scored)})`);
  say("#unscored", count(content.unscored));
  const { flagged, right } = content.decided;
  say("#decided", flagged &&
    `Already decided, and hidden: ${counted(flagged, "flag")}. Right: ${count(right)} (${percent(right, flagged)}).`);
}

function showHistogram() {
  const width = SCALE / BARS;
  const heights = Array.from({ length: BARS }, (_, bar) =>
    between(bar * width, bar === BARS - 1 ? Infinity : (bar + 1) * width, records));
  heights.forEach((height, bar) => {
    const drawn = $("#histogram").appendChild(element("div"));
    drawn.style.height = `${(100 * Math.log1p(height)) / Math.log1p(Math.max(1, ...heights))}%`;
    drawn.title = `${score(bar * width)} to ${score((bar + 1) * width)}: ${count(height)}`;
  });
}

function showFacet(facet, onChoice) {
  const { name, id = name, rows, note } = facet;
  const panel = Object.assign($("#figures").appendChild(copyOf("#table")), { id: `${id}s` });
  $("h2", panel).textContent = `Flags by ${name}`;
  $("p", panel).textContent = note || "";
  const columns = COLUMNS.filter(({ needs }) => needs in rows[0][1]);
  $("thead tr", panel).append(element("th", name), ...columns.map(({ heading }) => element("th", heading)));
  const select = Object.assign($("#filters").appendChild(element("select")), { id, ariaLabel: name, onchange: onChoice });
  select.add(new Option(`Any ${name}`, ""));
  const most = rows.reduce((high, [, counts]) => Math.max(high, standing(counts)), 1);
  facet.select = select;
  facet.buttons = rows.map(([value, counts]) => {
    select.add(new Option(value, value));
    // The keyboard has the select, and is spared a stop at every row.
    const button = Object.assign(element("button", value), { value, tabIndex: -1 });
    button.style.setProperty("--bar", `${(100 * standing(counts)) / most}%`);
    button.onclick = () => {
      select.value = select.value === value ? "" : value;
      onChoice();
    };
    const line = $("tbody", panel).appendChild(element("tr"));
    line.appendChild(element("th")).append(button);
    line.append(...columns.map(({ cell }) => element("td", cell(counts))));
    return button;
  });
  const more = $(".more", panel);
  const showRows = (isWhole) => {
    [...$("tbody", panel).rows].forEach((line, at) => (line.hidden = !isWhole && at >= TABLE_ROWS));
    more.textContent = isWhole ? "Show fewer" : `Show all ${count(rows.length)}`;
    more.onclick = () => showRows(!isWhole);
  };
  more.hidden = rows.length <= TABLE_ROWS;
  showRows(false);
}

// `chosen` is null while the flags are listed as they were scanned.
function showThreshold(chosen) {
  const threshold = chosen ?? content.threshold;
  const reaching = between(threshold, Infinity, records);
  const others = between(-1, threshold, otherFlags);
  const passed = reaching - between(threshold, Infinity, hateFlags) - between(threshold, Infinity, otherFlags);
  const lower = between(0, threshold, hateFlags);
  $("#threshold").value = threshold / SCALE;
  say("#reset", chosen === null ? passed + lower && "List by this threshold" : "Back to the flags as scanned");
  say("#at-threshold",
    `--threshold ${score(threshold)} flags ${count(reaching)} (${percent(reaching, scored)})` +
      (others ? `, beside ${count(others)} for harms or rules.` : "."),
    chosen === null && (content.isGuess
      ? "That threshold is a guess from the latest flags."
      : "That is the latest scan's threshold."),
    chosen === null && passed && `Of those, ${count(passed)} went unflagged, by an allow rule or a higher threshold.`,
    chosen === null && lower && `Listed too: ${counted(lower, "flag")} from a lower threshold.`,
    threshold > 0 && threshold === content.lowestThreshold &&
      "Lower scores may be the gate's; scan again with a lower threshold to go below.");
  [...$("#histogram").children].forEach((bar, at) =>
    bar.classList.toggle("over", ((at + 0.5) * SCALE) / BARS >= threshold));
  showLeftOut(chosen ?? Infinity);
}

function showLeftOut(threshold) {
  const { rows, limits } = content;
  const flags = content.waitingFlags - rows.filter((row) => row.reason).length;
  const misses = between(threshold, Infinity, waitingMisses) -
    rows.filter((row) => !row.reason && row.points >= threshold).length;
  const limit = rows.length < limits.rows
    ? `${count(limits.characters)} characters.`
    : `${counted(limits.rows, "comment")} (--top).`;
  say("#left-out",
    flags && `Left out: ${counted(flags, "flag")}, the lowest-scoring of their reasons, which the search and the ` +
      `filters do not cover. This page holds up to ${limit} Decide these, then run report again with --labels.`,
    misses && `Not on this page: ${counted(misses, "unflagged comment")} that this threshold would flag. ` +
      "Scan again with it to list them.");
}
