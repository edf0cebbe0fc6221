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

function makeQuote(kind, caption, text) {
  const quote = copyOf("#quote");
  quote.classList.add(kind);
  $("figcaption", quote).append(...caption);
  $("blockquote", quote).textContent = text;
  return quote;
}

function quoteParent({ parent, author }) {
  const whose = parent.author && parent.author === author
    ? ["their own comment"]
    : parent.author ? ["a comment by ", element("bdi", parent.author)] : ["another comment"];
  const lead = parent.isGuess ? "By its place in the file, probably answers " : "Answers ";
  return makeQuote("parent", [lead, ...whose, ". These words are no part of this one or its score."], parent.text);
}

const quoteEdit = ({ text, source }) =>
  makeQuote("edit", ["Edited, and counted once. ", ...(text ? ["Its wording in ", element("bdi", source), ":"] : [])], text);

function makeCard(row, terms) {
  const card = copyOf("#row");
  card.classList.toggle("near", !row.reason);
  $(".score", card).textContent = badgeFor(row);
  $(".author", card).append(...highlighted([row.author ?? ""], terms));
  $(".author", card).hidden = !row.author;
  $(".time", card).textContent = row.when ?? row.time ?? "";
  $(".time", card).title = row.time ?? "";
  showLink($("a", card), row.link);
  $(".text", card).append(...highlighted(row.parts, terms));
  if (row.parent) card.prepend(quoteParent(row));
  $(".body", card).append(...(row.edits ?? []).map(quoteEdit));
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
  for (const words of card.querySelectorAll(".text, blockquote")) words.hidden = !row.isShown;
  $(".show", card).hidden = row.isShown;
  $(".right", card).ariaPressed = row.label === 1;
  $(".wrong", card).ariaPressed = row.label === 0;
  $(".clear", card).disabled = row.label === null;
}
