"use strict";

// Every number, colour and shape was worked out by the engine. This script only chooses which of
// the recorded ones to show.

const BOUND_ATTRIBUTES = ["text", "fill", "d", "href"];
const PLAY_MILLISECONDS = 350;

function all(root, selector) {
  return Array.from(root.querySelectorAll(selector));
}

function newButton(text, onClick) {
  const button = document.createElement("button");
  button.type = "button";
  button.textContent = text;
  button.addEventListener("click", onClick);
  return button;
}

function setUpTheme() {
  const button = document.getElementById("theme");
  const preference = window.matchMedia("(prefers-color-scheme: dark)");
  const setDark = (dark) => {
    document.documentElement.classList.toggle("dark", dark);
    button.setAttribute("aria-pressed", dark);
  };
  setDark(preference.matches);
  preference.addEventListener("change", () => setDark(preference.matches));
  button.addEventListener("click", () => setDark(button.getAttribute("aria-pressed") !== "true"));
}

function setUpViews(views) {
  const figures = all(views, "figure");
  const tabs = document.createElement("div");
  const choose = (chosen) => figures.forEach((figure, i) => {
    figure.hidden = i !== chosen;
    tabs.children[i].setAttribute("aria-pressed", i === chosen);
  });
  tabs.className = "tabs";
  tabs.append(...figures.map((figure, i) => newButton(figure.dataset.view, () => choose(i))));
  views.prepend(tabs);
  choose(0);
}

function sortRows(table, heading) {
  const ascending = heading.getAttribute("aria-sort") !== "ascending";
  all(table, "th").forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const entries = all(table, "tbody tr").map((row) => {
    const cell = row.cells[heading.cellIndex];
    return {row, text: cell.textContent, number: Number(cell.dataset.key || cell.textContent)};
  });
  // Numbers come before words in either direction.
  entries.sort((a, b) => {
    const order = isNaN(a.number) ? a.text.localeCompare(b.text) : a.number - b.number;
    return isNaN(a.number) - isNaN(b.number) || (ascending ? order : -order);
  });
  table.tBodies[0].append(...entries.map((entry) => entry.row));
}

function setUpSorting(table) {
  for (const heading of all(table, "thead th")) {
    heading.replaceChildren(newButton(heading.textContent, () => sortRows(table, heading)));
  }
}

/** Shows any frame of a recording. A frame lists slots and their new values in turn. */
class Player {
  constructor(root, frames) {
    this.frames = frames;
    this.bindings = [];
    for (const name of BOUND_ATTRIBUTES) {
      for (const element of all(root, `[data-${name}]`)) {
        const isCell = element.matches("td");
        this.bindings.push({element, name, isCell, slot: Number(element.dataset[name])});
      }
    }
    // The page as written shows the last frame.
    this.shown = this.advanced([], -1, frames.length - 1);
  }

  /** The values after frame `to`, given those after frame `from`. */
  advanced(values, from, to) {
    const result = values.slice();
    for (const frame of this.frames.slice(from + 1, to + 1)) {
      for (let i = 0; i < frame.length; i += 2) result[frame[i]] = frame[i + 1];
    }
    return result;
  }

  /** Shows a frame, and marks the table's cells that differ from an earlier frame's. */
  show(frame, earlier) {
    const before = this.advanced([], -1, earlier);
    const values = this.advanced(before, earlier, frame);
    for (const {element, name, isCell, slot} of this.bindings) {
      if (isCell) element.classList.toggle("changed", values[slot] !== before[slot]);
      if (values[slot] === this.shown[slot]) continue;
      if (name === "text") element.textContent = values[slot] || "";
      else element.setAttribute(name, values[slot] || "");
    }
    this.shown = values;
  }
}

class Pager {
  constructor(root) {
    const recording = JSON.parse(root.querySelector("script").textContent);
    this.root = root;
    this.episodes = recording.episodes;
    this.player = new Player(root, recording.frames);
    this.timer = null;
    this.playing = null;
    root.prepend(document.getElementById("pager").content.cloneNode(true));
    root.querySelector(".story").setAttribute("aria-live", "polite");
    this.episodeDial =
        this.dial(".episodes", (by) => this.goTo(this.page + by), (to) => this.goTo(to));
    this.stepDial = this.dial(".steps", (by) => this.step(by), (to) => this.goTo(this.page, to));
    this.goTo(this.episodes.length - 1);
  }

  dial(selector, move, jump) {
    const part = (name) => this.root.querySelector(`${selector} ${name}`);
    const dial = {move, jump, slider: part("input"), play: part(".play")};
    part(".back").addEventListener("click", () => this.nudge(dial, -1));
    part(".forward").addEventListener("click", () => this.nudge(dial, 1));
    dial.play.addEventListener("click", () => this.togglePlay(dial));
    dial.slider.addEventListener("input", () => {
      this.stop();
      jump(Number(dial.slider.value));
    });
    return dial;
  }

  /** Goes to a page, and to a place among its frames: by default the last, its episode's end. */
  goTo(page, place = Infinity) {
    this.page = Math.max(0, Math.min(page, this.episodes.length - 1));
    const {number, first, last} = this.episodes[this.page];
    this.place = Math.min(place, last - first);
    const frame = first + this.place;
    // An episode with one frame has no start of its own to compare with.
    const start = first < last ? first : Math.max(first - 1, 0);
    this.player.show(frame, frame === last ? start : Math.max(frame - 1, first));
    Object.assign(this.episodeDial.slider, {max: this.episodes.length - 1, value: this.page});
    Object.assign(this.stepDial.slider, {max: last - first, value: this.place});
    this.episodeDial.slider.setAttribute("aria-valuetext", `episode ${number}`);
    if (frame < last) this.revealChange();
  }

  /** One frame on or back, into the next or previous episode if need be. */
  step(by) {
    const place = this.place + by;
    if (place < 0) this.goTo(this.page - 1);
    else if (!this.atEnd(this.stepDial) || by < 0) this.goTo(this.page, place);
    else if (!this.atEnd(this.episodeDial)) this.goTo(this.page + 1, 0);
  }

  revealChange() {
    const cell = this.root.querySelector(".changed");
    if (!cell) return;
    const scroller = cell.closest(".scroller");
    const top = cell.offsetTop - scroller.scrollTop;
    if (top < cell.offsetHeight || top + cell.offsetHeight > scroller.clientHeight) {
      scroller.scrollTop = cell.offsetTop - scroller.clientHeight / 2;
    }
  }

  atEnd(dial) {
    return dial.slider.value === dial.slider.max;
  }

  nudge(dial, by) {
    this.stop();
    dial.move(by);
  }

  stop() {
    if (this.playing) this.playing.play.textContent = "Play";
    this.playing = null;
    window.clearInterval(this.timer);
  }

  togglePlay(dial) {
    const wasPlaying = this.playing === dial;
    this.stop();
    if (wasPlaying) return;
    if (this.atEnd(dial)) dial.jump(0);
    this.playing = dial;
    dial.play.textContent = "Pause";
    this.timer = window.setInterval(() => {
      dial.move(1);
      if (this.atEnd(dial)) this.stop();
    }, PLAY_MILLISECONDS);
  }

  /** Returns whether the key was one of the pager's. */
  onKey(event) {
    const dial = event.shiftKey ? this.stepDial : this.episodeDial;
    if (event.key === "ArrowLeft") this.nudge(dial, -1);
    else if (event.key === "ArrowRight") this.nudge(dial, 1);
    else if (event.key.toLowerCase() === "p") this.togglePlay(dial);
    else return false;
    return true;
  }

  /** How many pixels of its height are in the window; negative if it is that far outside. */
  visibility() {
    const {top, bottom} = this.root.getBoundingClientRect();
    return Math.min(bottom, window.innerHeight) - Math.max(top, 0);
  }
}

/** Keys go to the pager that is most in sight, unless a slider or a table has a use for them. */
function setUpKeys(pagers) {
  document.addEventListener("keydown", (event) => {
    if (pagers.length === 0 || event.ctrlKey || event.metaKey || event.altKey) return;
    const plainArrow = event.key.startsWith("Arrow") && !event.shiftKey;
    if (plainArrow && event.target.matches("input, .scroller")) return;
    const pager = pagers.reduce((a, b) => (b.visibility() > a.visibility() ? b : a));
    if (pager.onKey(event)) event.preventDefault();
  });
}

setUpTheme();
all(document, ".views").forEach(setUpViews);
all(document, ".sortable").forEach(setUpSorting);
setUpKeys(all(document, ".recording").map((recording) => new Pager(recording)));
