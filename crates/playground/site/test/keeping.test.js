// Links, drafts and files: work is never lost, and what comes from outside stays text.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, test } from "node:test";
import { BROWSERS, forThisSuite, fragment, visit } from "./browser.js";

/** As the first version of the format was written. It must open for ever. */
const FIRST_LINK =
  "#v=1&name=sum.mini&text=eJwrKMrMK9EoSk1M0dBU0FYwMdS0BgBA9wV3&input=1&level=1&target=aarch64-linux-gnu&note=Add.&stage=run&code=whole&step=1";
const MARKUP = "</script><img src=x onerror=console.log(1)>";

for (const name of BROWSERS) {
  describe(name, () => {
    const { server, browser } = forThisSuite(name);
    const open = (address, look) =>
      visit(browser, server.home + address, async (tools) => {
        await look(tools).finally(() => tools.page.evaluate(() => localStorage.clear()));
      });

    test("a link of version 1 opens whole", () =>
      open(FIRST_LINK, async ({ page, source, text }) => {
        assert.equal(await source(), "print(read() + 41);");
        assert.equal(await text(".output"), "42\n");
        assert.equal(await text(".task p"), "Add.");
        const settings = await page.$$eval(".settings select", (all) => all.map((it) => it.value));
        assert.deepEqual(settings, ["1", "aarch64-linux-gnu", ""]);
      }));

    test("a link does not overwrite work, and a bare address brings back the latest", () =>
      open("", async ({ follow, press, source, texts, type }) => {
        await type("int mine;");
        await follow(FIRST_LINK);
        await type(" // theirs");
        await visit(browser, server.home, async (other) => assert.match(await other.source(), /theirs/));
        await press("Files");
        assert.deepEqual(await texts(".draft b"), ["sum.mini", "gcd.c"]);
        await press("gcd.c");
        assert.match(await source(), /int mine;/);
      }));

    test("a reload finds the draft even if the history has lost it", () =>
      open(FIRST_LINK, async ({ page, paste, reload, share, source }) => {
        await paste("print(7);");
        await share();
        await page.evaluate((link) => history.replaceState(null, "", link), FIRST_LINK);
        await reload();
        assert.equal(await source(), "print(7);");
      }));

    test("going back keeps the text", () =>
      open("", async ({ page, press, source, type, until }) => {
        await press("Assembly");
        await type("int kept;");
        await page.evaluate(() => history.back());
        await until(() => document.querySelector(".pane h2").textContent === "Control flow");
        assert.match(await source(), /int kept;/);
      }));

    test("two tabs on one draft keep both versions", () =>
      open("", async ({ page, type }) => {
        await type("int both;");
        await visit(browser, server.home, (other) => other.type("int second;"));
        await page.bringToFront();
        await type("int first;");
        const stored = await page.evaluate(() => Object.values(localStorage).map((it) => JSON.parse(it).work.text));
        assert.deepEqual(stored.map((it) => it.split("\n").at(-1)).sort(), [
          "int both;int first;",
          "int both;int second;",
        ]);
      }));

    test("a reload keeps this tab's text, which another tab has gone on from", () =>
      open("", async ({ page, paste, reload, share, source }) => {
        await paste("int first;");
        await share();
        await visit(browser, server.home, (other) => other.paste("int second;"));
        await page.bringToFront();
        await reload();
        assert.equal(await source(), "int first;");
      }));

    test("a stage's link holds the latest text", () =>
      open(FIRST_LINK, async ({ page, paste, share }) => {
        await paste("print(7);");
        await share();
        await page.hover("[data-stage=tac]");
        const link = await page.$eval("[data-stage=tac]", (it) => it.href);
        await visit(browser, link, async (other) => assert.equal(await other.source(), "print(7);"));
      }));

    test("a link that cannot be read says why", () =>
      open("#v=2&text=abc", async ({ follow, text }) => {
        assert.match(await text("[role=alert]"), /newer playground/);
        await follow(FIRST_LINK.slice(0, 40));
        assert.match(await text("[role=alert]"), /damaged/);
        await follow(fragment({ text: "a".repeat(50_000_000) }));
        assert.match(await text("[role=alert]"), /too long/);
        await follow(FIRST_LINK);
        assert.equal(await text("[role=alert]"), "");
      }));

    test("whatever is in a link stays text", () => {
      const program = `char *f(void) { return "${MARKUP}"; }\n#warning ${MARKUP}\n`;
      const settings = { name: "<img src=x>.c", text: program, note: MARKUP, input: MARKUP, stage: "cfg" };
      return open(fragment({ ...settings, function: MARKUP, line: MARKUP, level: MARKUP }), async (tools) => {
        const count = () => tools.page.$$eval("img:not(.cm-widgetBuffer), body script", (all) => all.length);
        assert.equal(await tools.text(".task p"), MARKUP);
        assert.equal(await count(), 0);
        for (const stage of ["Syntax tree", "Tokens", "Memory", "Assembly"]) {
          await tools.press(stage);
          assert.equal(await count(), 0);
        }
        assert.doesNotMatch((await tools.share()).frame, /<img|<\/script/);
        await tools.follow(fragment({ name: "g.bnf", text: `S -> "${MARKUP}"`, stage: "automaton", method: "lalr" }));
        assert.match(await tools.text(".pane svg"), /<img src=x/);
        assert.equal(await count(), 0);
      });
    });

    test("an embedded playground works, and stores nothing", () =>
      open(FIRST_LINK, async ({ page, share }) => {
        const { frame } = await share();
        server.changes["course.html"] = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">${frame}`;
        await page.goto(`${server.home}course.html`);
        const inner = await (await page.$("iframe")).contentFrame();
        await inner.waitForFunction(() => document.querySelector(".output")?.textContent === "42\n");
        assert.equal(await inner.$eval(".commands", (it) => it.offsetParent), null);
        await inner.type("[name=input]", "1");
        await inner.waitForFunction(() => document.querySelector(".output")?.textContent === "52\n");
        assert.equal(await inner.evaluate(() => localStorage.length), 0);
      }));

    test("a file opens as it was saved, and is saved again", () =>
      open("", async ({ downloaded, page, press, settle, source, text, until }) => {
        const upload = async (file, bytes) => {
          writeFileSync(join(tmpdir(), file), bytes);
          await press("Files");
          await (await page.$("input[type=file]")).uploadFile(join(tmpdir(), file));
        };
        await upload("limpide-windows.MINI", '\ufeffprint("é");\r\nprint(2);\r\n');
        await until(() => document.title.startsWith("limpide-windows.mini"));
        assert.equal(await settle(), "current");
        await press("Files");
        await press("Save");
        assert.equal(await downloaded("limpide-windows.mini"), 'print("é");\nprint(2);\n');
        await upload("limpide-latin.c", Buffer.from("// é", "latin1"));
        await page.waitForSelector("[role=alert] p");
        assert.match(await text("[role=alert]"), /not UTF-8/);
        assert.match(await source(), /print\(2\)/);
      }));

    test("a drawing, a table and the page can be exported", () =>
      open("", async ({ downloaded, follow, press }) => {
        const exported = async (label, file) => {
          await press("Export");
          await press(label);
          return downloaded(file);
        };
        assert.match(await exported("Control flow as SVG", "gcd-control-flow.svg"), /^<svg .*xmlns.*rest = a % b/s);
        assert.match(await exported("gcd.html", "gcd.html"), /^<!doctype html>.*id="part:regalloc"/s);
        await follow(fragment({ name: "g.bnf", text: "S -> a = b", stage: "table", method: "slr" }));
        assert.match(await exported("Table 1 as CSV", "g-table-1.csv"), /^\ufeff"","a","'=","b","\$","S"\r\n/);
        assert.match(
          await exported("Table 1 as Markdown", "g-table-1.md"),
          /^\| {2}\| a \| = \| b \| \\\$ \| S \|\n\| ---/,
        );
      }));
  });
}
