// Clicks through everything that a page offers.

import assert from "node:assert/strict";

/** Goes to the end of a stepper and back, and checks that each step looks the same both ways. */
async function replay({ page, text }) {
  await page.keyboard.press("Home");
  assert.match(await text(".count"), /^0 of/);
  const [forwards, backwards] = await page.evaluate(() => {
    const [, back, next] = document.querySelectorAll(".stepper button");
    const walk = (button) => {
      const seen = [document.querySelector(".pane").textContent];
      while (button.ariaDisabled !== "true") {
        button.click();
        seen.push(document.querySelector(".pane").textContent);
      }
      return seen;
    };
    return [walk(next), walk(back)];
  });
  assert.deepEqual(backwards.reverse(), forwards);
  await page.keyboard.press("ArrowRight");
  assert.match(await text(".count"), /^1 of/);
}

/** Visits every stage, in every version that it offers. Returns the stages, with a star after those that step. */
export async function tour(it) {
  const { page, press } = it;
  const visited = [];
  for (const link of await page.locator(".pipeline a").all()) {
    await press(link);
    const id = await link.getAttribute("data-stage");
    const steps = (await page.locator(".stepper").count()) > 0;
    visited.push(steps ? `${id}*` : id);
    const look = async () => {
      assert(await page.locator(".pane :is(td, .node, summary, .note, h3)").count(), `${id} is empty`);
      if (steps) await replay(it);
    };
    await look();
    const choices = page.locator('.pane .choice button[aria-pressed="false"]');
    for (let index = 0; index < (await choices.count()); index++) {
      await press(choices.nth(index));
      await look();
      await press(choices.nth(index));
    }
  }
  return visited.join(" ");
}
