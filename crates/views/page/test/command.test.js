// What the command does around the page: watching, and opening.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { folder, limpide, visit, write } from "./browser.js";

/** Runs `work` while `explain --watch` does. Its argument waits for the next page, and looks at it. */
async function watching(words, input, work) {
  const path = join(folder, "watched.html");
  const child = spawn(limpide, ["explain", "--watch", "-o", path, ...words], { cwd: folder, timeout: 120_000 });
  child.stdin.end(input);
  const lines = createInterface(child.stderr)[Symbol.asyncIterator]();
  try {
    await work(async (look) => {
      let line;
      do line = (await lines.next()).value;
      while (line !== undefined && !line.startsWith("limpide: wrote"));
      assert(line, "no page was written");
      await visit(path, look);
    });
  } finally {
    child.kill();
  }
}

test("--watch sees a header appear, and then change", () =>
  watching([write("watched.c", '#include "own/watched.h"\n')], "", async (nextPage) => {
    await nextPage(async ({ text }) => assert.match(await text(".annotation.error"), /own\/watched\.h/));
    mkdirSync(join(folder, "new"));
    write("new/watched.h", "int one;\n");
    renameSync(join(folder, "new"), join(folder, "own"));
    await nextPage(async ({ text }) => assert.match(await text(".pane table"), /one/));
    write("own/watched.h", "int two;\n");
    await nextPage(async ({ text }) => assert.match(await text(".pane table"), /two/));
  }));

test("--watch gives each run the same input", () => {
  const program = (factor) =>
    write("input.c", `#include <stdio.h>\nint main(void) { int n = 0; scanf("%d", &n); printf("%d", n * ${factor}); }`);
  const prints =
    (expected) =>
    async ({ view, text }) => {
      await view("stage=run&step=9");
      assert.equal(await text(".output"), expected);
    };
  return watching([program(2), "--trace"], "21\n", async (nextPage) => {
    await nextPage(prints("42"));
    program(3);
    await nextPage(prints("63"));
  });
});

test("--open hands the page to the browser", () => {
  const BROWSER = join(folder, write("browser", '#!/bin/sh\necho "opened $1" >&2\n'));
  chmodSync(BROWSER, 0o755);
  const settings = { cwd: folder, encoding: "utf8", env: { ...process.env, BROWSER } };
  const { stderr } = spawnSync(limpide, ["explain", "--open", "-e", "x = 1"], settings);
  assert.match(stderr, /opened \/.*\/a\.html/);
});
