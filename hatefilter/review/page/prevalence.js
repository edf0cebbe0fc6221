// The share of hate that audits found: overall, by week and for each value of a --by field.
const PLOTTED_WEEKS = 26;
const PLOT = { width: 290, height: 130, left: 38, right: 6, top: 8, bottom: 20 };

const share = (value) => `${(100 * value).toFixed(value > 0 && value < 0.001 ? 2 : 1)}%`;
const range = ({ low, high }) => `${share(low).slice(0, -1)} to ${share(high)}`;
const tooFew = ({ marks }) => (marks ? `too few marks (${count(marks)})` : "no marks");
const inWords = (each) =>
  each.too_few_marks ? tooFew(each) : `${share(each.estimate)} (${range(each)}), from ${counted(each.marks, "mark")}`;

function shape(tag, attributes, text = "") {
  const made = document.createElementNS($("#prevalence svg").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

// A round number a little over the highest bound, whose half is round too.
function axisTop(groups) {
  const highest = Math.max(1e-4, ...groups.map(([, { high }]) => high ?? 0));
  const unit = 10 ** Math.floor(Math.log10(highest));
  return unit * [1, 2, 3, 4, 5, 6, 8, 10].find((times) => unit * times >= highest * 0.9999);
}

function plotWeeks(all) {
  const weekOf = (monday) => Math.round(Date.parse(monday) / (7 * 864e5));
  const known = all.filter(([, each]) => !each.too_few_marks);
  if (!known.length) return;
  const last = weekOf(known.at(-1)[0]);
  const first = weekOf(known.find(([monday]) => weekOf(monday) > last - PLOTTED_WEEKS)[0]);
  const weeks = all.filter(([monday]) => first <= weekOf(monday) && weekOf(monday) <= last);
  const { width, height, left, right, top, bottom } = PLOT;
  const most = axisTop(weeks);
  const x = (monday) => left + ((weekOf(monday) - first + 0.5) * (width - left - right)) / (last - first + 1);
  const y = (value) => height - bottom - (value / most) * (height - top - bottom);
  const plot = $("#prevalence svg");
  plot.setAttribute("viewBox", `0 0 ${width} ${height}`);
  for (const value of [0, most / 2, most]) {
    plot.append(
      shape("line", { class: "grid", x1: left, x2: width - right, y1: y(value), y2: y(value) }),
      shape("text", { x: left - 5, y: y(value) + 4, "text-anchor": "end" }, `${+(100 * value).toPrecision(3)}%`));
  }
  for (const [monday, each] of weeks) {
    const at = x(monday);
    const drawn = plot.appendChild(shape("g", {}));
    drawn.append(shape("title", {}, `Week of ${monday}: ${inWords(each)}`));
    if (each.too_few_marks) drawn.append(shape("text", { x: at, y: y(0) - 4, "text-anchor": "middle" }, "?"));
    else drawn.append(
      shape("line", { class: "interval", x1: at, x2: at, y1: y(each.low), y2: y(each.high) }),
      shape("circle", { cx: at, cy: y(each.estimate), r: 3.5 }));
  }
  for (const [monday] of new Set([weeks[0], weeks.at(-1)])) {
    const middle = Math.min(x(monday), width - 34);
    plot.append(shape("text", { x: middle, y: height - 4, "text-anchor": "middle" }, monday));
  }
  $("#weekly").hidden = false;
}

function shareRow(name, each, most) {
  const line = copyOf("#share");
  $("bdi", line).textContent = name;
  line.title = inWords(each);
  $("strong", line).textContent = each.too_few_marks ? "" : share(each.estimate);
  $(".quiet", line).textContent = each.too_few_marks ? tooFew(each) : range(each);
  $(".track", line).hidden = each.too_few_marks;
  for (const key of ["low", "estimate", "high"]) line.style.setProperty(`--${key}`, `${(100 * each[key]) / most}%`);
  return line;
}

function listShares(heading, groups) {
  if (!groups.length) return;
  const most = axisTop(groups);
  const lines = groups.map(([name, each]) => shareRow(name, each, most));
  const more = Object.assign(element("button", `Show all ${count(lines.length)}`), { className: "more" });
  more.hidden = lines.length <= TABLE_ROWS;
  more.onclick = () => more.replaceWith(...lines.slice(TABLE_ROWS));
  $("#shares").append(element("h3", heading), ...lines.slice(0, TABLE_ROWS), more);
}

function showPrevalence(found) {
  $("#prevalence").hidden = false;
  say("#figures summary", `Hate: about ${share(found.estimate)}. Plot, threshold, days and authors`);
  say("#estimate strong", share(found.estimate));
  say("#estimate span", `95% interval ${range(found)}`);
  const weeks = Object.entries(found.weeks);
  plotWeeks(weeks);
  listShares("By week, from Monday", weeks.toReversed());
  for (const [field, table] of Object.entries(found.by)) {
    listShares(`By ${field}`, Object.entries(table).sort(([, a], [, b]) =>
      a.too_few_marks - b.too_few_marks || b.estimate - a.estimate || b.records - a.records));
  }
  say("#basis",
    `From ${counted(found.marks, "mark")} in ${counted(found.samples, "audit")},`,
    found.covered < 0.98 * found.records
      ? `drawn from about ${count(found.covered)} of the ${count(found.records)} scored records. The rest are not estimated.`
      : `for ${counted(found.records, "scored record")}.`,
    found.unscored && `Not estimated: ${counted(found.unscored, "unscored record")}.`,
    found.marks_left_out && `Left out: ${counted(found.marks_left_out, "mark")} on other records or of a barely begun audit.`,
    `${found.estimator}.`);
}
