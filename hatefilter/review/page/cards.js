const kindOf = (row) => row.reason ?? "hate";
const isRule = (row) => kindOf(row).startsWith("rule:");

function choicesFor(row) {
  if (!row.reason) return ["Missed: hate", "Not hate"];
  return isRule(row) ? ["Right", "Wrong"] : [`Right: ${row.reason}`, `Wrong: not ${row.reason}`];
}

function badgeFor(row) {
  if (isRule(row)) return row.reason;
  return `${score(row.harmStep ?? row.step)} ${row.reason ?? "not flagged"}`;
}

function showLink(link, address) {
  try {
    const url = new URL(address);
    if (!["http:", "https:"].includes(url.protocol)) throw new TypeError("not a web address");
    // The host is shown, since a stranger may have written the address.
    Object.assign(link, { href: url.href, textContent: `Open on ${url.hostname.replace(/^www\./, "")}` });
  } catch {
    link.remove();
  }
}

function makeCard(row) {
  const card = copyOf("#row");
  card.classList.toggle("near", !row.reason);
  $(".score", card).textContent = badgeFor(row);
  $(".author", card).textContent = row.author ?? "";
  $(".time", card).textContent = row.when ?? row.time ?? "";
  $(".time", card).title = row.time ?? "";
  showLink($("a", card), row.link);
  $(".text", card).append(...row.parts.map((part, at) => element(at % 2 ? "mark" : "span", part)));
  const facts = [
    row.textField && `from the field ${row.textField}`,
    row.targets && `target: ${row.targets.join(", ")}`,
    row.language && `language: ${row.language}`,
    ...(row.groups ?? []).filter((group) => ![row.author, row.id, "(none)"].includes(group)),
    row.id && `id ${row.id}`,
    row.source,
    row.copies && `also ${row.copies.join(", ")}`,
    row.isCut && "an excerpt of a longer comment; the search covers only this",
  ];
  $(".origin", card).append(...facts.filter(Boolean).map((fact) => element("bdi", fact)));
  [$(".right", card).textContent, $(".wrong", card).textContent] = choicesFor(row);
  return card;
}

function updateCard(card, row, isCurrent) {
  card.classList.toggle("current", isCurrent);
  $(".text", card).hidden = !row.isShown;
  $(".show", card).hidden = row.isShown;
  $(".right", card).ariaPressed = row.label === 1;
  $(".wrong", card).ariaPressed = row.label === 0;
}
