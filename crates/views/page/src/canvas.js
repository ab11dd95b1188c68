// A drawing that can be dragged and zoomed.

import { button, make, note } from "#dom";
import { locate } from "#link";

const SVG = "http://www.w3.org/2000/svg";
/** A drawing starts no smaller than can be read, and no larger than the text around it. */
const FIRST_SCALES = [0.85, 1.4];
/** It may start this small, if it then shows whole. */
const SMALLEST_WHOLE = 0.6;
const SCALES = [0.02, 6];
const ZOOM_STEP = 1.25;
const KEY_STEP = 60;
/** A press that moves further is a drag, and not a click. */
const SLACK = 4;
const ROW_HEIGHT = 16;

/** @param {number} value @param {number[]} range */
const clamp = (value, [least, most]) => Math.min(Math.max(value, least), most);

/** @param {Element | null | undefined} element @param {string} name */
const number = (element, name) => Number(element?.getAttribute(name));

export class Canvas {
  #view = { x: 0, y: 0, scale: 0 };

  /** @param {Drawing} drawing @param {string} [legend] */
  constructor(drawing, legend) {
    this.sheet = make("div", "sheet");
    // The compiler has escaped every label.
    this.sheet.innerHTML = drawing.svg;
    this.size = ["width", "height"].map((name) => number(this.sheet.firstElementChild, name));
    /** @type {Map<string, SVGElement>} */
    this.nodes = new Map(
      [...this.sheet.querySelectorAll("g")].flatMap((it) => (it.dataset.id ? [[it.dataset.id, it]] : [])),
    );
    this.edges = [...this.sheet.querySelectorAll("g")].filter((it) => it.classList.contains("edge"));
    this.frame = Object.assign(make("div", "canvas", this.sheet), { tabIndex: 0, ariaLabel: "Drawing" });
    const tools = make(
      "div",
      "tools",
      make("span", "legend", legend ?? "Drag to move, scroll to zoom."),
      button("−", "Zoom out (-)", () => this.#zoom(1 / ZOOM_STEP)),
      button("+", "Zoom in (+)", () => this.#zoom(ZOOM_STEP)),
      button("Fit", "Show the whole drawing (0)", () => this.#fit(SCALES[0])),
    );
    this.element = make("div", "figure", note(drawing.note), this.frame, tools);
    this.#listen();
    new ResizeObserver(() => this.#start()).observe(this.frame);
  }

  /** Gives the lines of a box their places, from line `first` on. @param {string} id @param {Place[]} places */
  locateRows(id, places, first = 0) {
    const node = this.nodes.get(id);
    const rows = [...(node?.querySelectorAll("text.row") ?? [])].slice(first);
    for (const [index, at] of places.entries()) {
      const text = rows[index];
      if (!text || text.textContent?.startsWith("…")) return;
      const [group, band] = [document.createElementNS(SVG, "g"), document.createElementNS(SVG, "rect")];
      const outline = node?.querySelector(".outline");
      const box = { x: number(outline, "x") + 2, y: number(text, "y") - 12, width: number(outline, "width") - 4 };
      for (const [name, value] of Object.entries({ ...box, height: ROW_HEIGHT })) band.setAttribute(name, `${value}`);
      band.classList.add("band");
      text.replaceWith(locate(group, at));
      group.append(band, text);
    }
  }

  /** @param {string} id @param {Place} at */
  locate(id, at) {
    const node = this.nodes.get(id);
    if (node) locate(node, at);
  }

  /** Gives a class to just the nodes that pass a test. @param {string} name @param {(id: string) => boolean} test */
  mark(name, test) {
    for (const [id, node] of this.nodes) node.classList.toggle(name, test(id));
  }

  /** The same for edges. @param {string} name @param {(from: string, to: string) => boolean} test */
  markEdges(name, test) {
    for (const edge of this.edges) edge.classList.toggle(name, test(edge.dataset.from ?? "", edge.dataset.to ?? ""));
  }

  /** Marks the node that a step is about, and pans to it. @param {string | undefined} current */
  focus(current) {
    this.mark("current", (id) => id === current);
    this.#reveal(this.nodes.get(current ?? ""));
  }

  #start() {
    if (this.#view.scale > 0 || this.frame.clientWidth === 0) return;
    this.#fit(SCALES[0]);
    if (this.#view.scale < SMALLEST_WHOLE) this.#fit(FIRST_SCALES[0]);
    this.#reveal(this.sheet.querySelector(".current") ?? this.sheet.querySelector(".node"));
  }

  /** @param {number} smallest */
  #fit(smallest) {
    const [width, height] = [this.frame.clientWidth, this.frame.clientHeight];
    const scale = clamp(Math.min(width / this.size[0], height / this.size[1]), [smallest, FIRST_SCALES[1]]);
    this.#view = { x: (width - scale * this.size[0]) / 2, y: Math.max(0, height - scale * this.size[1]) / 2, scale };
    this.#move(0, 0);
  }

  /** @param {number} right @param {number} down */
  #move(right, down) {
    const view = this.#view;
    [view.x, view.y] = [view.x + right, view.y + down];
    this.sheet.style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.scale})`;
  }

  /** Keeps the point `x`, `y` of the frame where it is. @param {number} factor */
  #zoom(factor, x = this.frame.clientWidth / 2, y = this.frame.clientHeight / 2) {
    const view = this.#view;
    const growth = clamp(view.scale * factor, SCALES) / view.scale;
    view.scale *= growth;
    this.#move((view.x - x) * (growth - 1), (view.y - y) * (growth - 1));
  }

  /** @param {Element | null | undefined} element */
  #reveal(element) {
    this.#start();
    if (!element || this.#view.scale === 0) return;
    const [inner, outer] = [element.getBoundingClientRect(), this.frame.getBoundingClientRect()];
    /** @param {"left" | "top"} start @param {"right" | "bottom"} end */
    const shift = (start, end) => {
      const margin = clamp((outer[end] - outer[start] - inner[end] + inner[start]) / 2, [0, 2 * ROW_HEIGHT]);
      if (inner[start] < outer[start]) return outer[start] - inner[start] + margin;
      return inner[end] > outer[end] ? Math.max(outer[end] - inner[end] - margin, outer[start] - inner[start]) : 0;
    };
    this.#move(shift("left", "right"), shift("top", "bottom"));
  }

  #listen() {
    const frame = this.frame;
    let travel = 0;
    frame.addEventListener("reveal", ({ target }) => this.#reveal(target instanceof Element ? target : null));
    frame.onpointerdown = () => {
      travel = 0;
    };
    frame.onpointermove = (event) => {
      if (event.buttons !== 1) return;
      travel += Math.hypot(event.movementX, event.movementY);
      if (travel > SLACK) frame.setPointerCapture(event.pointerId);
      this.#move(event.movementX, event.movementY);
    };
    frame.onclick = (event) => travel > SLACK && event.stopPropagation();
    frame.onwheel = (event) => {
      event.preventDefault();
      const { left, top } = frame.getBoundingClientRect();
      this.#zoom(ZOOM_STEP ** clamp(-event.deltaY / 100, [-1, 1]), event.clientX - left, event.clientY - top);
    };
    /** @type {Record<string, () => void>} */
    const keys = {
      "+": () => this.#zoom(ZOOM_STEP),
      "-": () => this.#zoom(1 / ZOOM_STEP),
      0: () => this.#fit(SCALES[0]),
      ArrowUp: () => this.#move(0, KEY_STEP),
      ArrowDown: () => this.#move(0, -KEY_STEP),
    };
    frame.onkeydown = (event) => event.ctrlKey || event.metaKey || keys[event.key]?.();
  }
}
