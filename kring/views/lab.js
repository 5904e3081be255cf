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

function render({ model, el }) {
  el.innerHTML = `<p class="kring-warning" role="alert"></p><kring-player></kring-player>`;
  const [warning, player] = el.children;
  const ahead = new FilmsAhead(model, (film) => player.load(film));
  let lab, asking, doubting;

  const answered = () => {
    clearTimeout(doubting);
    warning.replaceChildren();
  };
  const load = () => {
    answered();
    if (ahead.isNews(model.get("cue"), model.get("film"))) player.load(model.get("film"));
  };
  // Ask only once the hand has come to rest, so as not to slow the sliders.
  const askSoon = () => {
    clearTimeout(asking);
    asking = setTimeout(() => {
      if (!player.onpick) return;
      clearTimeout(doubting);
      doubting = setTimeout(() => (warning.innerHTML = SILENT), 1500);
      model.send("anybody there?");
    }, 500);
  };
  const disconnect = () => {
    clearTimeout(doubting);
    warning.innerHTML = GONE;
    player.onpick = null;
    lab?.querySelector(".kring-controls").setAttribute("inert", "");
  };

  player.onpick = (pick) => model.send({ ...pick, serial: model.get("cue").serial });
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
    lab.addEventListener("keydown", mendEndKey, true);
    for (const type of ["pointerup", "keydown", "change"]) lab.addEventListener(type, askSoon, true);
  });
  placed.observe(el);
}

export default { render };
