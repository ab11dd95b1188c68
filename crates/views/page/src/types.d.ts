// The parts of the page, as Rust writes them. docs/stages.md describes those that `limpide show` also prints.

type At = { file?: string; line: number; column: number };
type Place = At | null | undefined;
type Child = Node | string | null | undefined | false;

/** What a view may ask of its pane. */
interface Pane {
  /** The chosen function. */
  function: string;
  /** The part that holds the stage, in the chosen version of the code. */
  part: string;
  /** A setting of this pane that the address keeps. */
  get(key: string): string | null;
  /** Changes one without drawing the pane again. */
  set(key: string, value: string): void;
  /** Changes one and draws the pane again. */
  choose(key: string, value: string): void;
  /** Lights a place in the source, and goes there. */
  visit(at: Place): void;
}

interface Stage {
  id: string;
  title: string;
  text: string;
  view(pane: Pane): Promise<Child[]>;
}

interface Row {
  at?: Place;
  class?: string;
  cells: Child[] | (() => Child[]);
}

interface Diagnostic {
  severity: string;
  stage: string;
  message: string;
  location: At | null;
  fix: { message: string } | null;
  notes: { message: string; location: At | null }[];
}

interface About {
  subtitle: string;
  files: { name: string; text: string }[];
  diagnostics: Diagnostic[];
  methods: string[][];
  absent: Record<string, string>;
}

type Drawing = { title: string; root: string; svg: string; note: string | null };
type Named<T> = T & { name: string; at: Place };
type Functions<T> = { note?: string; functions: Named<T>[] };

type Token = { kind: string; text: string; at: Place; macro?: string };
type TreeNode = { label: string; type?: string; at?: Place; children: number[] };
type Declared = { name: string; kind: string; type: string; storage: string; at: Place; shadows: Place };
type Scope = { title: string; at: Place; parent: number | null; symbols: Declared[] };

type Block = { label: string; instructions: string[]; positions: Place[] };
type Code = { header: string; blocks: Block[] };
type Tuples = { tuples: { label: string; fields: string[]; at: Place }[] };
type Dags = { blocks: { label: string; nodes: { at: Place }[] }[] };
type SsaStep = { block: string; event: string; detail: string; phi?: string };
type Ssa = Functions<Code> & { construction: Functions<{ steps: SsaStep[] }> };

type BasicBlock = Block & {
  leader: string[];
  edges: { to: string; when: boolean | null; back: boolean }[];
  reachable: boolean;
  exits: boolean;
};
type Dominators = { blocks: { label: string; at: Place; idom: string | null; frontier: string[] }[] };
type Loop = { header: string; at: Place; depth: number; blocks: string[]; latches: string[]; exits: string[][] };
type Loops = { loops: Loop[]; irreducible: string[][] };
type Sets = { in: string[]; out: string[] };
type Dataflow = {
  note?: string;
  definitions?: { name: string; instruction: string; block: string | null; at: Place }[];
  blocks: (Block & Sets & { gen: string[]; kill: string[] })[];
  steps?: (Sets & { block: string; changed: boolean; worklist: string[] })[];
  more_steps?: number;
};

type Decision = { at: Place; pass: string; kind: string; message: string };
type Remarks = { note?: string; remarks: (Decision & { function: string; source: string; count: number })[] };
type Change = {
  pass: string;
  summary: string;
  rules: Record<string, number>;
  remarks: Decision[];
  hunks: { lines: { sign: string; text: string; at: Place }[] }[];
};
type Changes = { passes: Change[]; timeline: { pass: string; changed: boolean }[] };

type MachineBlock = {
  label: string;
  frequency: number;
  tiles: { ir: string; at: Place; instructions: string[] }[];
  edges: { to: string; moves: string[] }[];
};
type Web = {
  name: string;
  members: string[];
  at: Place;
  neighbours: string[];
  excluded: string[];
  cost: number;
  register: string | null;
  constant: boolean;
};
type Colouring = { integer_colours: string[]; webs: Web[]; steps?: { action: string; web: string; detail: string }[] };
type InRegister = { name: string; register: string };
type Frames = {
  record: {
    fields: { name: string; offset: number; size: number; type: string; kind: string; at: Place }[];
    size: number;
    static_link?: string;
  } | null;
  machine: {
    size: number;
    arguments: InRegister[];
    variables: InRegister[];
    cells: { base: string; offset: number; size: number; holds: string }[];
  } | null;
};
type Region = { name: string; objects: { name: string; size: number | null; contents: string; at: Place }[] };
type Lines = { lines: { text: string; at: Place; source?: string; ir?: string }[] };

type Activation = {
  number: number;
  function: string;
  parameters: string[][];
  locals: string[][];
  return_point: Place;
  dynamic_link: number | null;
  static_link: number | null;
};
type Recording = {
  steps: { number: number; results: string[] | null; changed: Activation[]; output: string }[];
  output: string;
  end: string;
  at: Place;
};

type Cell = { text: string; bad: boolean };
type Prose = { heading?: string; text?: string; lines?: string[]; header?: Cell[]; rows?: Cell[][] };
type SetTable = {
  nonterminals: string[];
  nullable: string[];
  first: Record<string, string[]>;
  follow: Record<string, string[]>;
  iterations?: { set: string; round: number; symbol: string; added: string[] }[];
};
type ItemAutomaton = {
  states: {
    items: { text: string; is_kernel: boolean; lookahead: string[] | null }[];
    transitions: [string, number][];
    conflicts: string[];
  }[];
};
type ParseTable = {
  rules: string[];
  columns: string[];
  rows: { name: string; cells: { column: number; actions: string[] }[] }[];
};
type ParserRun = {
  step_count: number;
  steps: { stack: string[]; input: string[]; action: string; is_guess: boolean }[];
  tree: { symbol: string; children: number[] }[];
  error: string | null;
};
