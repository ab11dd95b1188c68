// A recorded run.

import assert from "node:assert/strict";
import { test } from "node:test";
import { example, explore, sourceLine, write } from "./browser.js";

test("a run shows static links, and callers as they are now", () =>
  explore([example("static-links.mini"), "--trace"], async ({ page, view, text }) => {
    await view("stage=run&step=5");
    assert.match(await text(".caption"), /add\(k = 3\) is called/);
    assert.match(await text(".record:has-text('← static link')"), /sum_to.*total = 3/s);
    await page.keyboard.press("End");
    assert.equal(await text(".output"), "6\n");
  }));

test("an endless run is cut short", () =>
  explore(["--trace", "-e", "void f() {} while (true) f();"], async ({ view, text }) => {
    await view("stage=run&step=9999");
    assert.match(await text(".caption"), /limit of 2000 calls and returns/);
  }));

const POINTS = `#include <stdio.h>
struct Point { int x, y; };
struct Path { struct Point ends[2]; char name[8]; };
static struct Point swap(struct Point p) {
    return (struct Point){p.y, p.x};
}
static void put(char byte) { putchar(byte); }
static int measure(struct Path path, int *unit) {
    int width = path.ends[1].x - path.ends[0].x;
    return width / *unit;
}
int main(void) {
    struct Point a = {1, 2};
    struct Path path = {{a, swap(a)}, "line"};
    for (const char *text = "é€"; *text; text++) put(*text);
    return measure(path, 0);
}
`;
const explorePoints = (look) => explore([write("points.c", POINTS), "--trace", "-fno-inline"], look);

test("a structure shows its members, as a local, an argument and a result", () =>
  explorePoints(async ({ view, key, text }) => {
    await view("stage=run&step=2");
    assert.equal(await text(".caption"), "swap(p = {x = 1, y = 2}) is called.");
    assert.match(await text(".record"), /a = \{x = 1, y = 2\}/);
    assert.doesNotMatch(await text(".record.current"), /locals/);
    await key("ArrowRight");
    assert.match(await text(".caption"), /returns \{x = 2, y = 1\}/);
  }));

test("a click in the source keeps the step", () =>
  explorePoints(async ({ view, press, text }) => {
    for (const beside of ["", "&beside=tac"]) {
      await view(`stage=run&step=5${beside}`);
      await press(sourceLine(9));
      assert.match(await text(".count"), /^5 of/);
    }
  }));

test("characters that are written byte by byte stay whole", () =>
  explorePoints(async ({ view, text }) => {
    await view("stage=run&step=9");
    assert.equal(await text(".output"), "é");
    await view("stage=run&step=99");
    assert.equal(await text(".output"), "é€");
  }));

test("a run-time error shows the calls that led to it", async () => {
  await explorePoints(async ({ view, text, texts }) => {
    await view("stage=run&step=99");
    assert.match(await text(".caption"), /Run-time error.*null pointer.*line 10/);
    const [outer, inner] = await texts(".record");
    assert.match(outer, /#0 main/);
    assert.match(inner, /#1 measure.*name = "line".*unit = NULL.*width = 1/s);
  });
  await explore(["--trace", "-e", "int f(int n) { return 1 / n; } f(0);"], async ({ view, text }) => {
    await view("stage=run&step=99");
    assert.match(await text(".record.current"), /n = 0/);
  });
});

test("a run can be stepped line by line", () =>
  explorePoints(async ({ view, key, text }) => {
    await view("stage=run&code=lines&step=1");
    while (!/line 14, in main/.test(await text(".caption"))) {
      assert.doesNotMatch(await text(".caption"), /Run-time error/);
      await key("ArrowRight");
    }
    assert.match(await text(".record.current"), /a = \{x = 1, y = 2\}/);
    await key("ArrowRight");
    assert.match(await text(".caption"), /swap.* is called/);
  }));
