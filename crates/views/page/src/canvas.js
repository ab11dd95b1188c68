// A drawing that can be dragged and zoomed. A large one comes in pieces, of which one is shown.

import { button, fill, make, note, svgElement } from "#dom";
import { locate, refresh } from "#link";

/** A drawing starts large enough for a projector, and no larger than the text around it. */
const FIRST_SCALES = [1, 1.4];
/** It may start this small, if it then shows whole. */
const SMALLEST_WHOLE = 0.84;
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

/** The `data-id` of the node that an event is in. @param {Event} event */
export const nodeOf = ({ target }) =>
  (target instanceof Element && target.closest(".node")?.getAttribute("data-id")) || undefined;

export class Canvas {
  /** Those of the piece that is shown. @type {Map<string, SVGElement>} */
  nodes = new Map();
  /** A drawing whose shape matters more than its text may set this lower. */
  smallestWhole = SMALLEST_WHOLE;
  /** @type {SVGElement[]} */
  #edges = [];
  #pieces;
  #piece;
  /** What has been done to the drawing, to be done again to another piece. @type {Map<string, () => void>} */
  #effects = new Map();
  #sheet = make("div", "sheet");
  #remark = make("div", "");
  #size = [0, 0];
  #view = { x: 0, y: 0, scale: 0 };
  /** Until the reader moves the drawing, it follows the size of its frame. */
  #isMoved = false;
  /** @type {Element | null | undefined} */
  #revealed;

  /** @param {Drawing} drawing @param {string} [legend] */
  constructor({ pieces }, legend) {
    this.#pieces = pieces;
    this.#piece = pieces[0];
    this.frame = Object.assign(make("div", "canvas", this.#sheet), { tabIndex: 0, ariaLabel: "Drawing" });
    /** @param {number} step */
    const turn = (step) => this.#turnTo(pieces.at((pieces.indexOf(this.#piece) + step) % pieces.length));
    const tools = make(
      "div",
      "tools",
      make("span", "legend", legend ?? "Drag to move, scroll to zoom."),
      pieces.length > 1 && button("‹", "The part before", () => turn(-1)),
      pieces.length > 1 && button("›", "The next part", () => turn(1)),
      button("−", "Zoom out (-)", () => this.#zoom(1 / ZOOM_STEP)),
      button("+", "Zoom in (+)", () => this.#zoom(ZOOM_STEP)),
      button("Fit", "Show the whole drawing (0)", () => this.#showWhole()),
    );
    this.element = make("div", "figure", this.#remark, this.frame, tools);
    this.show(pieces[0]);
    this.#listen();
    new ResizeObserver(() => this.#isMoved || this.#start()).observe(this.frame);
  }

  /** Puts another picture in the same place. @param {Piece} piece */
  show(piece) {
    this.#piece = piece;
    // Whoever drew it has escaped every label.
    this.#sheet.innerHTML = piece.svg;
    this.#size = ["width", "height"].map((name) => number(this.#sheet.firstElementChild, name));
    const groups = [...this.#sheet.querySelectorAll("g")];
    this.nodes = new Map(groups.flatMap((it) => (it.dataset.id ? [[it.dataset.id, it]] : [])));
    this.#edges = groups.filter((it) => it.classList.contains("edge"));
    fill(this.#remark, note(piece.note));
    for (const effect of this.#effects.values()) effect();
    refresh();
  }

  /** Changes the drawing now, and each piece that is shown later. It replaces the effect of the same name. @param {string} name @param {() => void} effect */
  apply(name, effect) {
    this.#effects.set(name, effect);
    effect();
  }

  /** Gives the nodes their places. @param {(id: string) => Place} placeOf */
  locate(placeOf) {
    this.apply("places", () => {
      for (const [id, node] of this.nodes) locate(node, placeOf(id));
    });
  }

  /** Gives the lines of the boxes their places. @param {(id: string, row: number, text: string) => Place} placeOf */
  locateRows(placeOf) {
    this.apply("places of rows", () => {
      for (const [id, node] of this.nodes) {
        const outline = node.querySelector(".outline");
        for (const [row, text] of node.querySelectorAll("text.row").entries()) {
          // The rows after an omission no longer have their numbers.
          if (text.textContent?.startsWith("…")) break;
          const box = { x: number(outline, "x") + 2, y: number(text, "y") - 12, width: number(outline, "width") - 4 };
          const group = locate(svgElement("g", {}), placeOf(id, row, text.textContent ?? ""));
          text.replaceWith(group);
          group.append(svgElement("rect", { ...box, height: ROW_HEIGHT, class: "band" }), text);
        }
      }
    });
  }

  /** Gives a class to just the nodes that pass a test. @param {string} name @param {(id: string) => boolean} test */
  mark(name, test) {
    this.apply(`${name} nodes`, () => {
      for (const [id, node] of this.nodes) node.classList.toggle(name, test(id));
    });
  }

  /** The same for edges. @param {string} name @param {(from: string, to: string) => boolean} test */
  markEdges(name, test) {
    this.apply(`${name} edges`, () => {
      for (const edge of this.#edges) edge.classList.toggle(name, test(edge.dataset.from ?? "", edge.dataset.to ?? ""));
    });
  }

  /** Fades the nodes that pass a test, and their edges. @param {(id: string) => boolean} test */
  fade(test) {
    this.mark("faded", test);
    this.markEdges("faded", (from, to) => test(from) || test(to));
  }

  /** Marks the node that a step is about, and goes to it. @param {string | undefined} current */
  focus(current) {
    this.mark("current", (id) => id === current);
    this.goTo(current);
  }

  /** Shows the piece that holds a node, and pans to it. @param {string | undefined} id */
  goTo(id) {
    if (id === undefined) return;
    if (!this.#piece.ids.includes(id)) this.#turnTo(this.#pieces.find((it) => it.ids.includes(id)));
    this.#reveal(this.nodes.get(id));
  }

  /** @param {Piece | undefined} piece */
  #turnTo(piece) {
    if (!piece) return;
    this.show(piece);
    this.#start();
  }

  #start() {
    if (this.frame.clientWidth === 0) return;
    this.#fit(SCALES[0]);
    if (this.#view.scale < this.smallestWhole) this.#fit(FIRST_SCALES[0]);
    this.#reveal(this.#revealed?.isConnected ? this.#revealed : this.#sheet.querySelector(".node:not(.stub)"));
  }

  /** @param {number} smallest */
  #fit(smallest) {
    const { clientWidth: width, clientHeight: height } = this.frame;
    const scale = clamp(Math.min(width / this.#size[0], height / this.#size[1]), [smallest, FIRST_SCALES[1]]);
    this.#view = { x: (width - scale * this.#size[0]) / 2, y: Math.max(0, height - scale * this.#size[1]) / 2, scale };
    this.#move(0, 0);
  }

  #showWhole() {
    this.#isMoved = true;
    this.#fit(SCALES[0]);
  }

  /** @param {number} right @param {number} down */
  #move(right, down) {
    const view = this.#view;
    view.x += right;
    view.y += down;
    this.#sheet.style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.scale})`;
  }

  /** @param {number} right @param {number} down */
  #drag(right, down) {
    this.#isMoved = true;
    this.#move(right, down);
  }

  /** Keeps the point `x`, `y` of the frame where it is. @param {number} factor */
  #zoom(factor, x = this.frame.clientWidth / 2, y = this.frame.clientHeight / 2) {
    const view = this.#view;
    const growth = clamp(view.scale * factor, SCALES) / view.scale;
    view.scale *= growth;
    this.#drag((view.x - x) * (growth - 1), (view.y - y) * (growth - 1));
  }

  /** An element that is out of sight comes to the middle, where its neighbours show too. @param {Element | null | undefined} element */
  #reveal(element) {
    if (!element) return;
    this.#revealed = element;
    if (this.#view.scale === 0) return this.#start();
    const outer = this.frame.getBoundingClientRect();
    // A row comes with the rest of its box, if there is room.
    const box = (element.closest(".node") ?? element).getBoundingClientRect();
    const inner = box.height < outer.height ? box : element.getBoundingClientRect();
    const whole = this.#sheet.getBoundingClientRect();
    /** @param {"left" | "top"} start @param {"right" | "bottom"} end */
    const shift = (start, end) => {
      if (inner[start] >= outer[start] && inner[end] <= outer[end]) return 0;
      const margin = Math.max(0, (outer[end] - outer[start] - inner[end] + inner[start]) / 2);
      const toEdges = [outer[end] - whole[end], outer[start] - whole[start]].sort((one, other) => one - other);
      return clamp(outer[start] + margin - inner[start], toEdges);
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
      this.#drag(event.movementX, event.movementY);
    };
    frame.onclick = (event) => {
      const id = nodeOf(event);
      const isStub = this.nodes.get(id ?? "")?.classList.contains("stub");
      if (travel > SLACK || isStub) event.stopPropagation();
      if (travel <= SLACK && isStub) this.goTo(id);
    };
    frame.onwheel = (event) => {
      event.preventDefault();
      const { left, top } = frame.getBoundingClientRect();
      this.#zoom(ZOOM_STEP ** clamp(-event.deltaY / 100, [-1, 1]), event.clientX - left, event.clientY - top);
    };
    /** @type {Record<string, () => void>} */
    const keys = {
      "+": () => this.#zoom(ZOOM_STEP),
      "-": () => this.#zoom(1 / ZOOM_STEP),
      0: () => this.#showWhole(),
      ArrowUp: () => this.#drag(0, KEY_STEP),
      ArrowDown: () => this.#drag(0, -KEY_STEP),
    };
    frame.onkeydown = (event) => event.ctrlKey || event.metaKey || keys[event.key]?.();
  }
}
