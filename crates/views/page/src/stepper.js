// The controls that replay an algorithm. A view draws any step from its number alone, so it goes both ways.

import { button, fill, make } from "#dom";

/** The button that each key presses. */
export const STEP_KEYS = ["Home", "ArrowLeft", "ArrowRight", "End"];

/**
 * @param {Pane} pane
 * @param {number} last Steps go from 0 to this.
 * @param {number} first Where to start, unless the address says.
 * @param {(step: number) => Child} show Draws a step, and returns what to say of it.
 */
export function stepper(pane, last, first, show) {
  const slider = Object.assign(make("input", ""), { type: "range", max: String(last), ariaLabel: "Step" });
  const [count, caption] = [make("span", "count"), Object.assign(make("p", "caption"), { ariaLive: "polite" })];
  const buttons = [
    button("Start", "The first step (Home)", () => go(0)),
    button("← Back", "The step before (left arrow)", () => go(slider.valueAsNumber - 1)),
    button("Next →", "The next step (right arrow)", () => go(slider.valueAsNumber + 1)),
    button("End", "The last step (End)", () => go(last)),
  ];

  /** @param {number} wanted */
  function draw(wanted) {
    const step = Math.min(Math.max(Math.trunc(wanted) || 0, 0), last);
    slider.valueAsNumber = step;
    count.textContent = `${step} of ${last}`;
    for (const [index, it] of buttons.entries()) it.ariaDisabled = String(step === (index < 2 ? 0 : last));
    fill(caption, show(step));
  }

  /** @param {number} step */
  function go(step) {
    draw(step);
    pane.set("step", slider.value);
  }

  slider.oninput = () => go(slider.valueAsNumber);
  pane.whenShown(() => draw(Number(pane.get("step") ?? first)));
  return { element: make("div", "stepper", make("div", "controls", ...buttons, slider, count), caption), go };
}

/** Works the stepper of the pane that has the focus, or else the first. @param {KeyboardEvent} event */
export function pressKey(event) {
  const own = document.activeElement?.closest(".pane")?.querySelector(".stepper");
  const target = (own ?? document.querySelector(".stepper"))?.querySelectorAll("button")[STEP_KEYS.indexOf(event.key)];
  if (!target) return;
  event.preventDefault();
  target.click();
}
