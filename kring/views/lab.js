// Joins a <kring-player> to its lab in the kernel, and says so when the kernel does not answer.
const RUN_ALL = `<button data-commandlinker-command="notebook:run-all-cells">Run all cells</button>`;
const GONE = `The kernel has restarted, so only the film still works. ${RUN_ALL} for the rest.`;
const SILENT = `The kernel is not answering, so the picture may not match the controls.
  If it is busy, wait. If it has stopped: ${RUN_ALL}`;

// A slider's End key stops at the maximum that the slider was made with.
function mendEndKey(event) {
  const slider = event.target.closest(".noUi-target")?.noUiSlider;
  if (!slider || event.key !== "End") return;
  slider.set(slider.options.range.max);
  event.preventDefault();
  event.stopPropagation();
}

// The number beside a slider of steps takes typing, and then ignores it. Send the keys to the handle.
function refuseTyping({ target }) {
  if (target.matches(".kring-steps .widget-readout")) {
    target.contentEditable = false;
    target.parentElement.querySelector(".noUi-handle").focus();
  }
}

function render({ model, el }) {
  el.innerHTML = `<p class="kring-warning" role="alert"></p><kring-player></kring-player>`;
  const [warning, player] = el.children;
  let lab, asking, doubting, shown, pick;

  const show = (film) => {
    [shown, pick] = [film, null];
    player.load(film);
  };
  const ahead = new FilmsAhead(model, show);
  // A click on a film that was shown early waits until the kernel has got to that film.
  const passOnPick = () => {
    if (!pick || shown !== model.get("film")) return;
    tell(model, { ...pick, serial: model.get("cue").serial });
    pick = null;
  };

  const answered = () => {
    clearTimeout(doubting);
    warning.replaceChildren();
  };
  const load = () => {
    answered();
    if (ahead.isNews(model.get("cue"), model.get("film"))) show(model.get("film"));
    passOnPick();
  };
  // Ask only once the hand has come to rest, so as not to slow the sliders.
  const askSoon = () => {
    clearTimeout(asking);
    asking = setTimeout(() => {
      if (!player.onpick) return;
      clearTimeout(doubting);
      doubting = setTimeout(() => (warning.innerHTML = SILENT), 1500);
      tell(model, "anybody there?");
    }, 500);
  };
  const disconnect = () => {
    clearTimeout(doubting);
    warning.innerHTML = GONE;
    player.onpick = null;
    lab?.querySelector(".kring-controls").setAttribute("inert", "");
  };

  player.onpick = (picked) => {
    pick = picked;
    passOnPick();
  };
  model.on("change:cue", load);
  model.on("msg:custom", answered);
  model.on("comm_live_update", disconnect);
  load();

  // The lab's box can be found only when this view has been put on the page.
  const placed = new ResizeObserver(() => {
    if (!(lab = el.closest(".kring-lab"))) return;
    placed.disconnect();
    player.contain?.(lab); // a film saved by an earlier release may have defined the player
    ahead.watch(lab);
    lab.addEventListener("focusin", refuseTyping);
    lab.addEventListener("keydown", mendEndKey, true);
    for (const type of ["pointerup", "keydown", "change"]) lab.addEventListener(type, askSoon, true);
  });
  placed.observe(el);
}

export default { render };
