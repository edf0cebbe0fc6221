const BARS = 40;
const [steps = [], records, hateFlags, otherFlags, decidedMisses] = content.histogram;
const scored = content.records - content.unscored;
const between = (low, high, counts) =>
  steps.reduce((sum, step, at) => (low <= step && step < high ? sum + counts[at] : sum), 0);
const unflagged = (low, high) =>
  between(low, high, records) - between(low, high, hateFlags) - between(low, high, otherFlags);
const showsReasons = content.reasons.some(([reason]) => reason !== "hate");

// Each is a table and a filter. Its rows are a name, its flags and perhaps its records.
const FACETS = [
  {
    name: "day",
    rows: content.days.toReversed(),
    of: (row) => [row.day],
    note: content.undated && `No date: ${counted(content.undated, "record")}.`,
  },
  ...content.by.map(({ field, group, rows, values }) => {
    const shown = group === null ? rows.filter(([, flags]) => flags) : rows;
    return {
      name: field,
      id: group === null ? "author" : `group${group || ""}`,
      rows: shown,
      of: (row) => [group === null ? row.author : row.groups[group]],
      note: values > shown.length &&
        `${count(values - shown.length)} more, with no ${shown.length < rows.length ? "flags" : "more flags than these"}.`,
    };
  }),
  { name: "reason", rows: showsReasons ? content.reasons : [], of: (row) => [row.reason] },
  { name: "target", rows: content.targets, of: (row) => row.targets ?? [] },
  { name: "language", rows: content.languages, of: (row) => [row.language] },
].filter(({ rows }) => rows.length);

function showTotals() {
  say("#title", content.title, content.repeated && `(${counted(content.repeated, "repeated record")} counted once)`);
  say("#read", count(content.records));
  say("#scored", count(scored));
  say("#flagged", `${count(content.flagged)} (${percent(content.flagged, scored)})`);
  say("#unscored", count(content.unscored));
  const { flagged, right } = content.decided;
  say("#decided", flagged &&
    `Already decided, and hidden: ${counted(flagged, "flag")}. Right: ${count(right)} (${percent(right, flagged)}).`);
}

function showHistogram() {
  const width = STEPS / BARS;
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
  $("h2", panel).textContent = $(".scrolls", panel).ariaLabel = `Flags by ${name}`;
  $("p", panel).textContent = note || "";
  const headings = [name, "flags", "records", "share"].slice(0, rows[0].length > 2 ? 4 : 2);
  $("thead tr", panel).append(...headings.map((heading) => element("th", heading)));
  const select = Object.assign($("#filters").appendChild(element("select")), { id, ariaLabel: name, onchange: onChoice });
  select.add(new Option(`Any ${name}`, ""));
  const most = rows.reduce((high, [, flags]) => Math.max(high, flags), 1);
  facet.select = select;
  facet.buttons = rows.map(([value, flags, all]) => {
    select.add(new Option(value, value));
    // The keyboard has the select, and is spared a stop at every row.
    const button = Object.assign(element("button", value), { value, tabIndex: -1 });
    button.style.setProperty("--bar", `${(100 * flags) / most}%`);
    button.onclick = () => {
      select.value = select.value === value ? "" : value;
      onChoice();
    };
    const line = $("tbody", panel).appendChild(element("tr"));
    line.appendChild(element("th")).append(button);
    const cells = [count(flags), ...(all ? [count(all), percent(flags, all)] : [])];
    line.append(...cells.map((cell) => element("td", cell)));
    return button;
  });
}

function showThreshold(threshold) {
  // The scan had its reason to pass these, such as an allow rule, and would have it again.
  const passed = unflagged(Math.max(threshold, content.threshold), Infinity);
  const reaching = between(threshold, Infinity, records) - passed;
  const others = between(-1, threshold, otherFlags);
  $("#threshold").value = threshold / STEPS;
  $("#reset").hidden = threshold === content.threshold;
  say("#at-threshold",
    `--threshold ${score(threshold)} flags ${count(reaching)} (${percent(reaching, scored)})` +
      (others ? `, beside ${count(others)} for harms or rules.` : "."),
    passed && `The scan let ${count(passed)} more pass.`,
    threshold > 0 && threshold === content.lowestThreshold &&
      "Lower scores may be the gate's; scan again with a lower threshold to go below.");
  [...$("#histogram").children].forEach((bar, at) =>
    bar.classList.toggle("over", ((at + 0.5) * STEPS) / BARS >= threshold));
  showLeftOut(threshold);
}

function showLeftOut(threshold) {
  const { rows, limits } = content;
  const flags = content.flagged - content.decided.flagged - rows.filter((row) => row.reason).length;
  const misses = unflagged(threshold, content.threshold) - between(threshold, content.threshold, decidedMisses) -
    rows.filter((row) => !row.reason && row.step >= threshold).length;
  const limit = rows.length < limits.rows
    ? `${count(limits.characters)} characters.`
    : `${counted(limits.rows, "comment")} (--top).`;
  say("#left-out",
    flags && `Left out: ${counted(flags, "flag")}, the lowest-scoring of their reasons, which the search and the ` +
      `filters do not cover. This page holds up to ${limit} Decide these, then run report again with --labels.`,
    misses && `Not on this page: ${counted(misses, "unflagged comment")} that this threshold would flag. ` +
      "Scan again with it to list them.");
}
