// The page of an audit holds no scores and no flags. It has no search either, since marks on
// chosen comments would not stand for the rest.
const FACETS = [];
const ORDER = "in random order";
const choicesFor = () => ["Hate", "Not hate"];
const badgeFor = (row) => `No. ${count(row.number)}`;
const basisOf = (row) => ({ sample_weight: row.weight, sample_draw: row.key });
const showThreshold = () => {};

function showFigures() {
  document.title = $("h1").textContent = "hatefilter audit";
  document.body.classList.add("audit");
  $("#search").hidden = true;
  say("#title", content.title);
  say("#decided",
    "Is each comment hate? They were drawn from all that was scanned, and their scores are withheld.",
    "Go in order and skip none. You may stop early, but more marks give a closer estimate.");
  [$("#status").options[2].text, $("#status").options[3].text] = ["Marked hate", "Marked not hate"];
  const [yes, no] = [...document.querySelectorAll(".keys kbd")].filter(({ textContent }) => "yn".includes(textContent));
  [yes.nextSibling.data, no.nextSibling.data] = [" hate ", " not hate "];
  const search = [...document.querySelectorAll(".keys kbd")].find(({ textContent }) => textContent === "/");
  search.nextSibling.remove();
  search.remove();
}
