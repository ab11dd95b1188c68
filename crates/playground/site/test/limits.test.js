// What goes wrong costs one message. The site is small, and needs no network once it is loaded.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { BROWSERS, forThisSuite, fragment, root, serve, visit } from "./browser.js";

const MOST_BYTES = 3_000_000;

/** A module with the compiler's exports, whose `work` has this code, and leaves its job in the buffer as if it were a panic's message. */
function standIn(work) {
  const sized = (...bytes) => [bytes.length, ...bytes];
  const section = (id, ...items) => [id, ...sized(items.length, ...items.flat())];
  const exported = (name, kind, index) => [...sized(...Buffer.from(name)), kind, index];
  const body = (...code) => sized(0, ...code, 0x0b);
  const names = ["resize_buffer", "buffer_start", "buffer_length", "work"];
  // The length of the buffer is kept at address 16.
  const length = [0x41, 0, 0x28, 2, 16];
  return Buffer.from([
    ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    ...section(1, [0x60, 1, 0x7f, 0], [0x60, 0, 1, 0x7f], [0x60, 0, 0]),
    ...section(3, [0], [1], [1], [2]),
    ...section(5, [0, 1]),
    ...section(7, exported("memory", 2, 0), ...names.map((name, index) => exported(name, 0, index))),
    ...section(10, body(0x41, 0, 0x20, 0, 0x36, 2, 16), body(0x41, 32), body(...length), body(...work)),
  ]);
}

for (const name of BROWSERS) {
  describe(name, () => {
    const { server, browser } = forThisSuite(name);
    const open = (settings, look) => visit(browser, server.home + fragment(settings), look);

    test("the first load is small, and the next needs no server", async () => {
      const own = await serve();
      await visit(browser, own.home, async ({ page, reload, text, type }) => {
        await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
        const size = own.sent.reduce((sum, body) => sum + gzipSync(body).length, 0);
        assert(size > MOST_BYTES / 3 && size <= MOST_BYTES, `${size} bytes`);
        own.stop();
        await reload();
        assert.equal(await type("int offline;"), "current");
        assert.match(await text(".pane svg"), /rest = a % b/);
        await page.evaluate(() => localStorage.clear());
      }).finally(own.stop);
    });

    test("level, target, passes, registers and flags reach the compiler", () => {
      const program =
        "int f(int a, int b, int c, int d) { int unused; while (a < d) a *= b + c, b ^= a, c += b; return c; }";
      return open({ text: program, stage: "asm" }, async ({ choose, fill, press, text }) => {
        const optimized = await text(".panes");
        await choose("Level", "0");
        assert.notEqual(await text(".panes"), optimized);
        await choose("Target", "aarch64-linux-gnu");
        assert.match(await text(".panes"), /mul\s+w/);
        await choose("Target", "wasm32-wasi");
        assert.match(await text(".panes"), /i32\.mul/);
        await choose("Target", "x86_64-linux-gnu");
        await choose("Level", "2");
        await press("Registers");
        assert.match(await text(".caption"), / 0 spilled/);
        await choose("Registers", "3");
        assert.match(await text(".caption"), / [1-9] spilled/);
        await press("Passes");
        await fill("[name=passes]", "ssa, dce");
        assert.doesNotMatch(await text(".timeline"), /layout/);
        assert.match(await text(".timeline"), /ssa/);
        assert.equal(await fill("[name=passes]", "sas"), "broken");
        assert.match(await text(".trouble"), /'sas'/);
        await fill("[name=passes]", "");
        await fill("[name=flags]", "-Wall");
        assert.match(await text(".annotation.warning"), /unused/);
      });
    });

    test("every header compiles, and another gets a list of them", () => {
      const names = [...readdirSync(`${root}/crates/playground/include`), "stdint.h", "limits.h", "stdbool.h"];
      const includes = names.map((it) => `#include <${it}>\n`).join("");
      const main = `int main(void) {
        #ifndef __wasm__
        jmp_buf back;
        if (!setjmp(back)) longjmp(back, 1);
        #endif
        assert(isdigit('7') && fetestexcept(FE_ALL_EXCEPT) == 0);
        strtol("99999999999999999999", NULL, 10);
        fprintf(stderr, "%" PRId64 " %g %d %zu", INT64_MAX, sqrt(6.25), errno == ERANGE, strlen("abc"));
      }`;
      const flags = "-Wall -Wextra -Wsystem-headers -Werror";
      return open({ text: includes + main, flags }, async ({ paste, press, text }) => {
        await press("Run");
        assert.equal(await text(".output"), "9223372036854775807 2.5 1 3");
        await press("Three targets");
        assert.equal(await text(".targets pre.note"), "");
        assert.equal(await paste("#include <signal.h>\n"), "broken");
        assert.match(await text(".editor"), /signal\.h: No such file.*only these of the C library: <assert\.h>/s);
      });
    });

    test("an endless program ends with a message", () =>
      open({ text: "int main(void) { for (volatile int i;;) i = 0; }" }, async ({ paste, press, text }) => {
        await press("Run");
        assert.match(await text(".caption"), /limit of 20000000 steps/);
        await paste("int main(void) { return main(); }");
        assert.match(await text(".caption"), /Run-time error/);
      }));

    test("a huge or deep text costs one message, and stays", () =>
      open({ text: "int main(void) { return 7; }", stage: "tac" }, async ({ page, paste, reload, source, text }) => {
        const doubling = Array.from({ length: 40 }, (_, n) => `#define A${n + 1} A${n} + A${n}\n`).join("");
        const sums = `int main(void) { return ${"(1 + ".repeat(9000)}1${")".repeat(9000)}; }`;
        for (const program of [`${doubling}int A0, b = sizeof(A40);`, sums, "int big;\n".repeat(20_000)]) {
          assert.equal(await paste(program), "broken");
          assert.match(await text(".trouble"), /This view is old\. \w/);
          assert.match(await text(".panes"), /return 7/);
        }
        await reload();
        assert.match(await source(), /^int big;/);
        assert.match(await text(".panes"), /at most 100000 characters/);
        assert.equal(await paste("int main(void) { return 8; }"), "current");
        await page.evaluate(() => localStorage.clear());
      }));

    const TRAP = [0x00];
    const LOOP = [0x03, 0x40, 0x0c, 0, 0x0b];
    for (const [fault, code, message] of [
      ["crashes", TRAP, /The compiler has a bug/],
      ["never ends", LOOP, /stopped after 10 seconds/],
    ]) {
      test(`a compiler that ${fault} costs one message`, async () => {
        const own = await serve({ "compiler.packed": execFileSync("xz", ["--check=crc32"], { input: standIn(code) }) });
        await visit(browser, own.home + fragment({ text: "int safe;" }), async ({ source, text }) => {
          assert.match(await text(".panes"), message);
          assert.equal(await source(), "int safe;");
        }).finally(own.stop);
      });
    }
  });
}
