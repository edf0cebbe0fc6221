let isPointing = false;

// After a choice by mouse or touch the keys are for the cards again, not for that control.
function onChoice() {
  filter();
  if (isPointing) focusCurrent();
}

document.addEventListener("pointerdown", () => (isPointing = true));
document.addEventListener("keydown", (event) => ((isPointing = false), onKey(event)));
window.addEventListener("scroll", followView, { passive: true });
window.addEventListener("storage", ({ key }) => key?.startsWith(VIEW_PREFIX) || onMarksElsewhere());
$("#rows").addEventListener("focusin", ({ target }) => {
  current = [...cards].find(([, card]) => card.contains(target))[0];
  draw();
});
$("#threshold").oninput = ({ target }) => setThreshold(target.value * SCALE);
$("#reset").onclick = () => ($("#threshold").focus(), setThreshold(threshold === null ? content.threshold : null));
$("#lower").onclick = () => (setThreshold(content.lowestThreshold), goTo(current));
$("#search").oninput = filter;
$("#status").onchange = onChoice;
$("#reveal").onchange = () => (revealAll(), draw());
$("#undo").onclick = undo;
$("#download").onclick = download;
$("#previous").onclick = () => turnTo(pageOf(current) - 1);
$("#next").onclick = () => turnTo(pageOf(current) + 1);
$("#page").onchange = ({ target }) => {
  current = listed[target.value * PAGE_ROWS];
  isPointing ? goTo(current) : draw();
};

showFigures(onChoice);
loadMarks();
revealAll();
restoreView();
// Take up the work where it was left, which the browser's own scrolling would undo.
history.scrollRestoration = "manual";
if (marked().length) goTo(listed.find((row) => row.label === null));
