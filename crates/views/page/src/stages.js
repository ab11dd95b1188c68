// The pipeline: every stage, what it is, and what to look for in it.

import { automaton } from "#automaton";
import * as backend from "#backend";
import * as code from "#code";
import * as colouring from "#colouring";
import { conflicts } from "#conflicts";
import { about, derived, has } from "#data";
import { trees } from "#earley";
import * as flow from "#flow";
import * as front from "#front";
import * as grammar from "#grammar";
import { parseTable } from "#grid";
import * as optimizer from "#optimizer";
import { derivation, parse } from "#parse";
import * as regular from "#regular";
import { run } from "#run";
import * as state from "#state";

/** @param {string} id @param {string} title @param {Stage["view"]} view @param {string} text @returns {Stage} */
const stage = (id, title, view, text) => ({ id, title, view, text });

/** @type {Record<string, Stage[]>} */
const PHASES = {
  "Front end": [
    stage(
      "tokens",
      "Tokens",
      front.tokens,
      `The text is cut into words, and spaces and comments are dropped. Under each token is its
      kind, which is all that the parser looks at. A dashed token came out of a macro.`,
    ),
    stage(
      "cst",
      "Derivation",
      front.tree,
      `Each inner node is a rule of the grammar, and the leaves are the tokens in order.
      Look for how precedence turns into depth: what binds tightest lies deepest.`,
    ),
    stage(
      "ast",
      "Syntax tree",
      front.tree,
      `The tree keeps the program's structure and drops its punctuation. Each expression has
      its type after the colon. Look for conversions that the source does not spell out.`,
    ),
    stage(
      "symbols",
      "Symbols",
      front.symbols,
      `Each scope lists the names that it declares, under the scope around it. A use of a
      name means the nearest declaration, so look for one that shadows another.`,
    ),
  ],
  "Code as written": [
    stage(
      "tac",
      "Three-address",
      code.listing,
      `The tree is flattened into instructions that do one thing each, with temporaries
      t1, t2… for the values in between. Loops and conditions have become labels and jumps. Nothing is optimized yet.`,
    ),
    stage(
      "quads",
      "Quads",
      code.tuples(["label", "operator", "left", "right", "result"]),
      `The same code as records of four
      fields. Every result has a name, so an instruction can be moved without touching the others.`,
    ),
    stage(
      "triples",
      "Triples",
      code.tuples(["number", "operator", "left", "right"]),
      `The same code without temporaries: a
      number in brackets stands for the result of that triple. This is smaller, but moving one means renumbering.`,
    ),
  ],
  Analyses: [
    stage(
      "dag",
      "DAG",
      code.dag,
      `Within one block, equal computations become one node, with the variables that end up holding
      it. A node that several edges reach is a common subexpression, which needs computing only once.`,
    ),
    stage(
      "deps",
      "Dependences",
      code.dependences,
      `An edge says that one instruction must stay before another, and why.
      Instructions with no path between them may be reordered, or run at the same time.`,
    ),
    stage(
      "cfg",
      "Control flow",
      flow.cfg,
      `A basic block is entered only at its top and left only at its bottom; edges are the
      possible jumps. Look for back edges, which close loops, and for blocks that nothing reaches.`,
    ),
    stage(
      "dominators",
      "Dominators",
      flow.dominators("dominator"),
      `A block dominates another if every path from the entry to the other goes
      through it. Its frontier is where that stops being so, and is where its assignments need a phi.`,
    ),
    stage(
      "postdominators",
      "Post-dominators",
      flow.dominators("post-dominator"),
      `A block post-dominates another if every path from the other to the exit
      goes through it. Its frontier is the branches that decide whether it runs.`,
    ),
    stage(
      "loops",
      "Loops",
      flow.loops,
      `A natural loop is a header, and the blocks that reach a back edge to it without passing
      it. The deepest loops are where the time goes, so look at what their blocks still compute.`,
    ),
    stage(
      "liveness",
      "Liveness",
      flow.dataflow,
      `A variable is live where its value may still be read. The facts flow backwards:
      in = use ∪ (out − def), and out is the union of the successors' in. What is live around a loop needs a register throughout.`,
    ),
    stage(
      "reaching",
      "Reaching",
      flow.dataflow,
      `A definition reaches a point if some path gets there without assigning its
      variable again: out = gen ∪ (in − kill). Look for uses that just one definition reaches, as their value is known.`,
    ),
    stage(
      "available",
      "Available",
      flow.dataflow,
      `An expression is available if every path has computed it since its operands
      last changed, so in is the intersection of the predecessors' out. Computing an available expression again is waste.`,
    ),
    stage(
      "lcm",
      "Lazy code motion",
      flow.codeMotion,
      `Four analyses move each expression up to the earliest blocks from which every path computes it, and then
      down to the latest that add no work. Look for an insertion on an edge, which makes a later computation redundant on every path.`,
    ),
  ],
  Optimizer: [
    stage(
      "ssa",
      "SSA",
      code.ssa,
      `Each assignment gets a name of its own, and a phi chooses between names where paths meet. A
      block is filled once its instructions are renamed, and sealed once all its predecessors are. Watch a loop's phis wait for the seal.`,
    ),
    stage(
      "passes",
      "Passes",
      optimizer.passes,
      `The passes run one after another, and each that changed this function has a diff
      and its reasons. Look for one pass opening the way for the next, as inlining does for constants.`,
    ),
    stage(
      "remarks",
      "Remarks",
      optimizer.remarks,
      `The optimizer's decisions for the whole file, here and under their source lines.
      If a loop is slow, read what was missed in it: the reason often says what to change.`,
    ),
    stage(
      "ir",
      "Optimized",
      code.listing,
      `The code that the passes leave for the back end. Point at a source line to see what
      became of it: it may have moved, multiplied, or gone.`,
    ),
  ],
  "Back end": [
    stage(
      "isel",
      "Selection",
      backend.selection,
      `Machine instructions are chosen as if there were no end of registers. A line
      with nothing beside it became part of a later instruction, such as an address or a comparison.`,
    ),
    stage(
      "interference",
      "Interference",
      colouring.interference,
      `A web is a value, with the copies that were merged into it. Two
      webs interfere if they are live together, and then cannot share a register. Look for the dense clusters.`,
    ),
    stage(
      "regalloc",
      "Registers",
      colouring.allocation,
      `Webs with fewer neighbours than there are registers go on a stack, then
      come off it and take a colour that no neighbour has. One that finds none is spilled to memory; four registers provoke that.`,
    ),
    stage(
      "frames",
      "Frames",
      backend.frames,
      `Each call has a record for its parameters and locals. Compare the one that the
      source describes with the real frame, which holds only what did not fit in registers.`,
    ),
    stage(
      "memory",
      "Memory",
      backend.memory,
      `What exists before the program starts lies in one of four regions. Data that begins
      as zeros goes to bss, and takes no room in the file.`,
    ),
    stage(
      "stack",
      "Stack code",
      backend.stackCode,
      `WebAssembly has no registers: an instruction takes its operands from a stack
      and leaves its result there. Look for jumps that have turned back into nested blocks and loops.`,
    ),
    stage(
      "asm",
      "Assembly",
      backend.assembly,
      `The finished code, with the source lines that it comes from. A line that appears
      several times, or out of order, was moved or copied by the optimizer.`,
    ),
    stage(
      "targets",
      "Three targets",
      backend.targets,
      `The same function for three machines. Click a line in any of them to bring
      the others to it, and compare how each addresses memory and branches.`,
    ),
  ],
  Running: [
    stage(
      "run",
      "Run",
      run,
      `The unoptimized program, stopped at each line, or at each call and return. The dynamic link leads to the caller's
      record; a nested function's static link leads to that of the function around it, however far down that lies.`,
    ),
  ],
  Grammar: [
    stage(
      "verdict",
      "Classes",
      grammar.verdict,
      `A grammar is in a method's class if that method's table has no conflict. Look for
      the weakest method that says yes, and for left recursion, which rules out every LL method.`,
    ),
    stage(
      "sets",
      "FIRST and FOLLOW",
      grammar.sets,
      `FIRST holds the terminals that a symbol's sentences can start with, and FOLLOW
      those that can come just after it; $ is the end. Both grow round by round, until nothing is added.`,
    ),
  ],
  Parser: [
    stage(
      "automaton",
      "Automaton",
      automaton,
      `A state is the rules that the parser may be inside, with a dot where it has
      got to. An edge moves the dots over a symbol. Look for states where one dot is at the end and another is not.`,
    ),
    stage(
      "table",
      "Table",
      parseTable,
      `For a state and the next symbol, an LR table says s to shift to a state, r to reduce
      by a rule, or a state to go to. An LL table says which rule to expand. Two entries in a cell are a conflict.`,
    ),
    stage(
      "conflicts",
      "Conflicts",
      conflicts,
      `Each conflict comes with a shortest input that reaches it, and the likely
      fix. Two trees for one sentence prove that the grammar is ambiguous, so that no method can help.`,
    ),
  ],
  Parsing: [
    stage(
      "parse",
      "Parse",
      parse,
      `The parser looks at the top of its stack and the next token, and does what the table
      says. Watch LR build the tree from its leaves, and LL from its root. Earley needs no table: it follows all rules at once.`,
    ),
    stage(
      "derivation",
      "Derivation",
      derivation,
      `Each step replaces one non-terminal by the right side of a rule. LL finds the
      leftmost derivation, and LR the rightmost one backwards; both give the same tree.`,
    ),
    stage(
      "trees",
      "All trees",
      trees,
      `Earley's parser takes any grammar, and finds every tree of the input. If there
      are two, the grammar is ambiguous.`,
    ),
  ],
  Automata: [
    stage(
      "nfa",
      "NFA",
      regular.thompson,
      `Thompson's construction gives each part of the pattern an automaton with one entry
      and one exit, and joins them by ε-edges, which read nothing.`,
    ),
    stage(
      "dfa",
      "DFA",
      regular.subsets,
      `A state of the DFA is the set of states that the NFA could be in. For each character,
      follow its edges from that set, and then all ε-edges.`,
    ),
    stage(
      "min",
      "Minimal DFA",
      regular.minimal,
      `States that no word tells apart become one. They start in as few groups as
      possible, and groups split until every character treats the states of each alike.`,
    ),
  ],
  Reading: [
    stage(
      "match",
      "Match",
      regular.matching,
      `The automaton reads the word a character at a time, and it matches if the end finds
      it in a state with a double rim. The NFA is in several states at once.`,
    ),
    stage(
      "scan",
      "Scan",
      regular.scanning,
      `The scanner reads as far as its DFA can go, and then backs up to the last state that
      accepted. So the longest match wins, and among equally long ones the first rule.`,
    ),
  ],
};

const PER_METHOD = ["automaton", "table", "conflicts", "parse", "derivation"];
/** Stages that show the part of another. @type {Record<string, string>} */
const BORROWED = { targets: "asm", trees: "parse.earley" };
const WHOLE_FILE = ["tokens", "symbols", "remarks", "memory", "run"];
const RUNS = [
  { key: "lines", suffix: ".lines", title: "Line by line" },
  { key: "written", suffix: "", title: "Call by call" },
  { key: "whole", suffix: ".whole", title: "To the end" },
];

/** The key of the chosen parsing method. */
export const method = () => (about.methods.find(([key]) => key === state.get("method")) ?? about.methods[0])?.[0];

/** The part that holds a stage. @param {Stage} it */
export const partOf = ({ id }) => BORROWED[id] ?? (PER_METHOD.includes(id) ? `${id}.${method()}` : id);

/** Whether a stage depends on the chosen function. @param {Stage} it */
export const isPerFunction = ({ id }) => !WHOLE_FILE.includes(id);

/** The versions of the code that a stage can describe. The `key` is for the address, and the `suffix` for the part. @param {Stage} it */
export function versionsOf(it) {
  const isAnalysis = has(`${partOf(it)}.optimized`);
  const ofCode = [
    { key: "as-written", suffix: ".as-written", title: "As written" },
    { key: "written", suffix: "", title: isAnalysis ? "Before the passes" : "As compiled" },
    { key: "optimized", suffix: ".optimized", title: "After the passes" },
  ];
  const versions = it.id === "run" ? RUNS : ofCode;
  return versions.filter(({ suffix }) => suffix === "" || has(partOf(it) + suffix));
}

/** The version that a pane shows. @param {Stage} it @param {string} prefix Of the pane's settings in the address. */
export function versionOf(it, prefix) {
  const wanted = state.get(`${prefix}code`) ?? (about.opens_as_written ? "as-written" : "written");
  const versions = versionsOf(it);
  return versions.find(({ key }) => key === wanted) ?? versions.find(({ key }) => key === "written") ?? versions[0];
}

/** Whether a pane shows code that calls may have been inlined into. @param {Stage} it @param {string} prefix */
export function showsOptimized(it, prefix) {
  const { key } = versionOf(it, prefix);
  const isLate = stages().indexOf(it) >= stages().findIndex(({ id }) => id === "passes");
  return key === "optimized" || (isLate && key !== "as-written");
}

/** The stages that apply to this input, whether or not it got that far. */
export const phases = derived(() =>
  Object.entries(PHASES)
    .map(([title, all]) => ({ title, stages: all.filter((it) => has(partOf(it)) || partOf(it) in about.absent) }))
    .filter((phase) => phase.stages.length > 0),
);

export const stages = derived(() => phases().flatMap((phase) => phase.stages));
