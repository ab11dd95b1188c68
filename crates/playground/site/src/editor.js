// The editor: CodeMirror, with diagnostics and remarks under their lines, and lines that light with the views.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentUnit } from "@codemirror/language";
import { openSearchPanel, search, searchKeymap } from "@codemirror/search";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers, WidgetType } from "@codemirror/view";
import { make } from "limpide-page/dom";
import { annotation } from "limpide-page/source";
import { highlighting } from "./highlight.js";

const FAULTY = Decoration.mark({ class: "faulty" });
const LIT = Decoration.line({ class: "lit" });

/** @typedef {import("@codemirror/view").DecorationSet} Decorations */

/** Decorations that move with the text until they are replaced. */
function layer() {
  /** @type {import("@codemirror/state").StateEffectType<Decorations>} */
  const replace = StateEffect.define();
  const field = StateField.define({
    create: () => Decoration.none,
    update: (old, change) => change.effects.findLast((it) => it.is(replace))?.value ?? old.map(change.changes),
    provide: (it) => EditorView.decorations.from(it),
  });
  return { replace, field };
}

const notes = layer();
const light = layer();

class NoteWidget extends WidgetType {
  /** @param {Annotation} note */
  constructor(note) {
    super();
    this.note = note;
  }

  /** @param {NoteWidget} other */
  eq(other) {
    return other.note.text === this.note.text && other.note.kind === this.note.kind;
  }

  toDOM() {
    return make("div", "annotated", annotation(this.note));
  }
}

/**
 * @typedef {object} EditorListener
 * @property {(text: string) => void} change
 * @property {(line: string) => void} point The pointer is on a line.
 * @property {(line: string) => void} place The caret was put on a line.
 * @property {(line: string) => void} choose A line's number was clicked.
 * @property {() => void} run
 */

export class Editor {
  #view = new EditorView();
  #listener;
  /** @type {string | undefined} */
  #lit;
  element = make("div", "editor", this.#view.dom);

  /** @param {EditorListener} listener */
  constructor(listener) {
    this.#listener = listener;
    this.element.onpointerover = (event) => {
      event.stopPropagation();
      const line = event.target instanceof Element && event.target.closest(".cm-line");
      if (line && event.buttons === 0) listener.point(this.#lineAt(this.#view.posAtDOM(line)));
    };
  }

  /** Starts anew, with nothing to undo. @param {string} text @param {string} extension */
  open(text, extension) {
    const listener = this.#listener;
    const run = () => {
      listener.run();
      return true;
    };
    /** @param {EditorView} _ @param {{ from: number }} line */
    const click = (_, line) => {
      listener.choose(this.#lineAt(line.from));
      return true;
    };
    const extensions = [
      lineNumbers({ domEventHandlers: { click } }),
      history(),
      search({ top: true }),
      bracketMatching(),
      indentUnit.of("    "),
      highlighting(extension),
      keymap.of([{ key: "Mod-Enter", run }, ...defaultKeymap, ...historyKeymap, ...searchKeymap, indentWithTab]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Source. Escape and then Tab leaves the editor." }),
      EditorView.updateListener.of((update) => this.#tell(update)),
      notes.field,
      light.field,
    ];
    this.#lit = undefined;
    this.#view.setState(EditorState.create({ doc: text, extensions }));
    this.#view.scrollDOM.scrollTop = 0;
  }

  /** Those that lie in no line of the text are left out. @param {Annotation[]} all */
  annotate(all) {
    const decorations = [];
    for (const note of all) {
      if (!note.at || note.at.file) continue;
      const line = this.#line(note.at.line);
      decorations.push(Decoration.widget({ widget: new NoteWidget(note), block: true, side: 1 }).range(line.to));
      if (note.kind !== "error" && note.kind !== "warning") continue;
      const start = this.#offsetOf(note.at);
      const word = this.#view.state.sliceDoc(start, line.to).match(/^(?:[\p{L}\w]+|.)/u)?.[0];
      if (word) decorations.push(FAULTY.range(start, start + word.length));
    }
    this.#view.dispatch({ effects: notes.replace.of(Decoration.set(decorations, true)) });
  }

  /** @param {string | undefined} line */
  light(line) {
    if (line === this.#lit) return;
    this.#lit = line;
    const lines = /^\d+$/.test(line ?? "") ? [LIT.range(this.#line(Number(line)).from)] : [];
    this.#view.dispatch({ effects: light.replace.of(Decoration.set(lines)) });
  }

  /** The text stays where it is for someone who is typing. @param {string} line */
  reveal(line) {
    if (this.#view.hasFocus || !/^\d+$/.test(line)) return;
    this.#view.dispatch({ effects: EditorView.scrollIntoView(this.#line(Number(line)).from, { yMargin: 60 }) });
  }

  /** @param {At} at */
  goTo(at) {
    this.#view.dispatch({ selection: { anchor: this.#offsetOf(at) }, scrollIntoView: true });
    this.#view.focus();
  }

  search() {
    openSearchPanel(this.#view);
  }

  /** @param {import("@codemirror/view").ViewUpdate} update */
  #tell({ docChanged, transactions, state }) {
    if (docChanged) return this.#listener.change(state.doc.toString());
    const { empty, head } = state.selection.main;
    // The listener may change the editor, which must have finished this update by then.
    if (empty && transactions.some((it) => it.isUserEvent("select"))) {
      queueMicrotask(() => this.#listener.place(this.#lineAt(head)));
    }
  }

  /** An error may lie after the last line. @param {number} number */
  #line(number) {
    const { doc } = this.#view.state;
    return doc.line(Math.min(Math.max(number, 1), doc.lines));
  }

  /** @param {number} offset */
  #lineAt(offset) {
    return String(this.#view.state.doc.lineAt(offset).number);
  }

  /** A column counts characters, of which some take two units. @param {At} at */
  #offsetOf(at) {
    const line = this.#line(at.line);
    return line.from + [...line.text].slice(0, Math.max(at.column - 1, 0)).join("").length;
  }
}
