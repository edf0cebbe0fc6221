// Keys act on the current card, which is kept among those in view.
function view() {
  const keys = $(".keys").getBoundingClientRect();
  const top = Math.max(0, $(".toolbar").getBoundingClientRect().bottom);
  return { top, bottom: Math.min(innerHeight, keys.height ? keys.top : Infinity) };
}

function isInView(node) {
  const [box, { top, bottom }] = [node.getBoundingClientRect(), view()];
  return Math.min(box.bottom, bottom) - Math.max(box.top, top) >= Math.min(box.height / 2, innerHeight / 4);
}

// Returns whether any card is in view.
function followView() {
  const [card, focused] = [cards.get(current), document.activeElement];
  if (card && (isInView(card) || (card.contains(focused) && isInView(focused)))) return true;
  const [row] = [...cards].find(([, each]) => isInView(each)) ?? [];
  if (!row) return false;
  current = row;
  $("#rows").contains(focused) ? focusCurrent() : draw();
  return true;
}

// A card that is taller than the window is read to its end first.
function readOn(by) {
  const [box, { top, bottom }] = [cards.get(current).getBoundingClientRect(), view()];
  const unread = by > 0 ? box.bottom - bottom : top - box.top;
  if (box.height <= bottom - top || unread < 2) return move(by);
  focusCurrent();
  scrollBy(0, by * Math.min(unread + 8, 0.8 * (bottom - top)));
}

const CARD_KEYS = {
  j: () => readOn(1),
  k: () => readOn(-1),
  arrowdown: () => readOn(1),
  arrowup: () => readOn(-1),
  " ": () => ((current.isShown = !current.isShown), goTo(current)),
  y: () => markCurrent(1),
  n: () => markCurrent(0),
  x: () => markCurrent(null),
  o: () => $("a", cards.get(current))?.click(),
};
const PAGE_KEYS = {
  home: () => goTo(listed[0]),
  end: () => goTo(listed.at(-1)),
  u: undo,
  d: download,
  "/": () => $("#search").focus(),
};
// The slider's own step would take ten thousand presses; with Shift it is kept.
const SLIDER_KEYS = { arrowleft: -100, arrowdown: -100, arrowright: 100, arrowup: 100 };

function isControlsOwn(control, key) {
  // Letters choose among a select's options, so none may mark a card from there.
  if (control.matches("select")) return key !== "j" && key !== "k";
  if (key === " ") return control.matches("input, button, summary");
  return control.matches("#search") || (key.length > 1 && control.matches("#threshold"));
}

function onKey(event) {
  const { target } = event;
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("#search, select") && (key === "escape" || key === "enter")) {
    goTo(current);
    target.blur();
  } else if (target.matches("#threshold") && Object.hasOwn(SLIDER_KEYS, key) && !event.shiftKey) {
    setThreshold((threshold ?? content.threshold) + SLIDER_KEYS[key]);
  } else if (isControlsOwn(target, key)) {
    return;
  } else if (event.repeat && "ynxuod".includes(key)) {
    // A key that is held down must not mark comments that nobody has read.
  } else if (Object.hasOwn(PAGE_KEYS, key)) {
    PAGE_KEYS[key]();
  } else if (Object.hasOwn(CARD_KEYS, key) && current) {
    followView() ? CARD_KEYS[key]() : goTo(current);
  } else {
    return;
  }
  event.preventDefault();
}
