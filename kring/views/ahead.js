// A round trip to the kernel is too slow for a slider. So while the student points at one, or is on
// it, we ask for the films at its other positions, and show each the moment that it is reached.
const PATIENCE = 1500; // ms after a slider was last touched, at which we stop asking
const RESTING = 100; // ms: a pointer that only crosses a slider sets nothing off

// Sending fails once the kernel has been shut down. The lab reports that as a silence.
function tell(model, message) {
  try {
    model.send(message);
  } catch {}
}

class FilmsAhead {
  films = new Map(); // by position, of one slider. Null where the kernel has none to give

  constructor(model, show) {
    Object.assign(this, { model, show });
    model.on("msg:custom", (answer) => answer.slider && this.receive(answer));
  }

  watch(lab) {
    lab.addEventListener("focusin", (event) => this.attend(event));
    lab.addEventListener("pointermove", (event) => {
      clearTimeout(this.resting);
      if (!event.buttons) this.resting = setTimeout(() => this.attend(event), RESTING);
    });
  }

  // Expect the slider at hand to go where the pointer is, or else to a neighbouring position.
  attend({ target, clientX }) {
    const row = target.closest(".widget-slider");
    const slider = row?.querySelector(".noUi-target")?.noUiSlider;
    if (!slider) return;
    if (slider !== this.slider) {
      this.slider?.off(".ahead");
      this.films.clear();
      Object.assign(this, { slider, name: row.querySelector(".widget-label").textContent });
      this.position = Math.round(slider.get());
      this.onShow = Infinity; // the position whose film the player has, if we know
      slider.on("update.ahead", () => this.moved(Math.round(slider.get())));
    }
    const { min, max } = slider.options.range;
    const { left, width } = slider.target.getBoundingClientRect();
    this.expect(clientX ? min + ((max - min) * (clientX - left)) / width : this.position + 0.1);
  }

  moved(position) {
    const stride = position - this.position;
    if (!stride) return;
    this.position = position;
    this.showEarly();
    setTimeout(() => this.expect(position + stride)); // after the move itself has been sent
  }

  showEarly() {
    const film = this.films.get(this.position);
    if (!film || this.onShow === this.position) return;
    this.onShow = this.position;
    this.show(film);
  }

  expect(position) {
    this.expected = position;
    this.deadline = performance.now() + PATIENCE;
    this.ask();
  }

  // One question at a time, so that the student's own moves never queue behind many.
  ask() {
    if (this.asking || performance.now() > this.deadline) return;
    const { min, max } = this.slider.options.range;
    const missing = Array.from({ length: max - min + 1 }, (_, i) => min + i)
      .filter((position) => position !== this.position && !this.films.has(position))
      .sort((a, b) => Math.abs(a - this.expected) - Math.abs(b - this.expected));
    this.asking = missing.length > 0;
    if (this.asking) tell(this.model, { slider: this.name, position: missing[0] });
  }

  receive({ slider, position, film }) {
    this.asking = false;
    if (slider === this.name && !this.films.has(position)) {
      this.films.set(position, film);
      if (position === this.position) this.showEarly();
    }
    this.ask();
  }

  // The kernel has the last word, but a film that comes late must not take the picture back.
  isNews({ moved, positions }, film) {
    const position = positions[this.name];
    if (moved !== this.name) {
      this.films.clear(); // they were made for other settings
      this.onShow = position;
      return true;
    }
    const foreseen = this.films.get(position) === film;
    const [distance, before] = [position, this.onShow].map((p) => Math.abs(p - this.position));
    this.films.set(position, film);
    if (distance > before || (foreseen && position === this.onShow)) return false;
    this.onShow = position;
    return true;
  }
}
