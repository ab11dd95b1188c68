// The four dialogs: examples, files, sharing and export.

import { button, make } from "limpide-page/dom";
import { panes } from "limpide-page/frame";
import * as state from "limpide-page/state";
import * as drafts from "./drafts.js";
import { csvOf, download, markdownOf, svgOf } from "./export.js";
import { checked, isTooLarge, jobOf, LANGUAGES, languageOf, MOST_TEXT } from "./work.js";

/** @typedef {import("./session.js").Session} Session */

/** In bytes. A larger file could not be compiled anyway. */
const LARGEST_FILE = 3 * MOST_TEXT;

/** @param {string} title @param {Child[]} children */
function showDialog(title, ...children) {
  const header = make("header", "", make("h2", "grow", title), button("Close", "(Esc)", close));
  const dialog = Object.assign(make("dialog", "", header, ...children), { ariaLabel: title });
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}

const close = () => document.querySelector("dialog")?.close();

/** A button that closes the dialog. @param {Child[]} label @param {() => void} action */
function choice(action, ...label) {
  const element = button("", "", () => {
    close();
    action();
  });
  element.append(make("span", "", ...label));
  return element;
}

/** @param {string} title @param {Child[]} children */
const section = (title, ...children) => make("section", "", make("h3", "", title), ...children);

/** @param {Session} session @param {Example} example */
export const openExample = (session, { work, view }) => session.open(checked(work), view);

/** @param {Session} session */
export function showExamples(session) {
  const entry = (/** @type {Example} */ it) =>
    choice(() => openExample(session, it), make("b", "", it.title), make("span", "faint", it.work.note));
  showDialog("Examples, in the order of a course", make("div", "cards", ...GALLERY.map(entry)));
}

/** An error's message is for the reader. @param {File} file */
async function workOf(file) {
  const name = file.name.replace(/\.\w+$/, (extension) => extension.toLowerCase());
  if (!languageOf(name)) {
    const known = LANGUAGES.map((it) => `.${it.extension}`).join(" ");
    throw new Error(`The end of a file's name must say what it holds: ${known}`);
  }
  if (file.size > LARGEST_FILE) throw new Error(`${name} is too large. The limit is ${MOST_TEXT} characters.`);
  const bytes = await file.arrayBuffer();
  try {
    return checked({ name, text: new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n") });
  } catch {
    throw new Error(`${name} is not UTF-8. Save it as UTF-8, and open it again.`);
  }
}

/** @param {Session} session @param {drafts.Stored} draft */
function draftRow(session, draft) {
  const { name, text } = draft.work;
  const when = new Date(draft.saved).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const start = make("code", "faint", text.trim().slice(0, 80));
  const opener = choice(() => session.openDraft(draft), make("b", "", name), ` ${when} `, start);
  const remover = button("Delete", "", () => {
    if (remover.textContent === "Delete") return remover.replaceChildren("Delete for good");
    drafts.remove(draft.id);
    row.remove();
  });
  const row = make("div", "draft", opener, remover);
  return row;
}

/** @param {Session} session @param {(message: string) => void} warn */
export function showFiles(session, warn) {
  const picker = Object.assign(make("input", ""), { type: "file", hidden: true });
  picker.onchange = async () => {
    const file = picker.files?.[0];
    close();
    try {
      if (file) session.open(await workOf(file), {});
      session.keep();
    } catch (error) {
      warn(/** @type {Error} */ (error).message);
    }
  };
  const { name, text } = session.work;
  const save = choice(() => download(name, text, "application/octet-stream"), `Save ${name}`);
  const blanks = LANGUAGES.map(({ extension, title, isProgram, blank, sample }) => {
    const work = checked({ name: `${isProgram ? "program" : "exercise"}.${extension}`, text: blank, input: sample });
    return choice(() => session.open(work, {}), title);
  });
  const kept = drafts.all().map((it) => draftRow(session, it));
  showDialog(
    "Files",
    section("New", make("div", "bar", ...blanks)),
    section(
      "On this device",
      make(
        "div",
        "bar",
        button("Open a file…", "", () => picker.click()),
        picker,
        save,
      ),
    ),
    section("Your work in this browser", ...kept, !kept[0] && make("p", "faint", "Whatever you change is kept here.")),
  );
}

/** The whole address of this work and view. @param {Settings} changes */
export const addressWith = (changes) => new URL(state.address({ theme: null, ...changes }), location.href).href;

/** @param {string} label */
function copyable(label) {
  const field = Object.assign(make("input", ""), { readOnly: true, ariaLabel: label });
  field.onfocus = () => field.select();
  const copier = button("Copy", "", async () => {
    field.select();
    // The clipboard exists only for a page from HTTPS or from this machine.
    const copied = navigator.clipboard?.writeText(field.value) ?? Promise.reject();
    copier.textContent = await copied.then(
      () => "Copied",
      () => "Press Ctrl+C",
    );
  });
  return { field, element: section(label, make("div", "bar", field, copier)) };
}

/** @param {Session} session */
export async function showSharing(session) {
  if (isTooLarge(session.work)) return showDialog("Share", make("p", "note", "The text is too long for a link."));
  const link = copyable("A link, which holds the text, the settings and this view");
  const frame = copyable("The same inside a page of your course");
  async function update() {
    await session.writeAddress();
    link.field.value = addressWith({ embed: null });
    const element = Object.assign(make("iframe", ""), { title: session.work.name, width: "100%", height: "600" });
    element.setAttribute("src", addressWith({ embed: "1" }));
    frame.field.value = element.outerHTML;
  }
  const note = Object.assign(make("input", ""), { value: session.work.note, ariaLabel: "A task for the reader" });
  note.oninput = () => {
    session.change({ note: note.value });
    update();
  };
  await update();
  const task = section("A task for the reader, shown above the view", make("div", "bar", note));
  showDialog("Share", link.element, frame.element, task);
}

/** @param {Session} session @param {import("./compiler.js").Compiler} compiler @param {(message: string) => void} warn */
export function showExports(session, compiler, warn) {
  const stem = session.work.name.replace(/\.\w+$/, "");
  /** @param {Element} element @param {number} index @param {Element[]} all */
  const titleOf = (element, index, all) => {
    const stage = element.closest(".pane")?.querySelector("h2")?.textContent ?? "";
    return all.length > 1 ? `${stage} ${index + 1}` : stage;
  };
  /** @param {string} title @param {string} format @param {string} extension @param {() => string} write */
  const offer = (title, format, extension, write) => {
    const name = `${stem}-${title.toLowerCase().replaceAll(" ", "-")}.${extension}`;
    return choice(() => download(name, write(), "application/octet-stream"), `${title} as ${format}`);
  };
  const drawings = [...panes.querySelectorAll("svg:not(svg svg)")].map((it, ...place) =>
    offer(titleOf(it, ...place), "SVG", "svg", () => svgOf(/** @type {SVGElement} */ (it))),
  );
  const tables = [...panes.querySelectorAll("table")].flatMap((it, ...place) => [
    offer(titleOf(it, ...place), "CSV", "csv", () => csvOf(it)),
    offer(titleOf(it, ...place), "Markdown", "md", () => markdownOf(it)),
  ]);
  async function savePage() {
    if (isTooLarge(session.work)) return warn("The text is too long for a page.");
    const { html, failure } = await compiler.ask(jobOf(session.work, "page"));
    if (html) download(`${stem}.html`, html, "text/html");
    else warn(failure ?? "");
  }
  /** @param {HTMLElement[]} offers */
  const bar = (offers) => make("div", "bar", ...offers, !offers[0] && make("span", "faint", "This view has none."));
  showDialog(
    "Export",
    section("Drawings in view", bar(drawings)),
    section("Tables in view", bar(tables)),
    section("Every stage, as one file that works offline", bar([choice(savePage, `${stem}.html`)])),
  );
}
