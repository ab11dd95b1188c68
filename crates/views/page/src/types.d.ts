// The parts of the page, as Rust writes them. docs/stages.md describes those that `limpide show` also prints.

type At = { file?: string; line: number; column: number };
type Place = At | null | undefined;
type Child = Node | string | null | undefined | false;

/** Changes to the address; null removes a setting. */
type Settings = Record<string, string | null>;

/** What a view may ask of its pane. */
interface Pane {
  /** The chosen function. */
  function: string;
  /** The part that holds the stage, in the chosen version of the code. */
  part: string;
  /** The part that holds another stage, in the same version if it has that. */
  sibling(stage: string): string;
  /** A setting of this pane that the address keeps. */
  get(key: string): string | null;
  /** Changes one without drawing the pane again. */
  set(key: string, value: string): void;
  /** Changes one and draws the pane again. */
  choose(key: string, value: string): void;
  /** Lights a place in the source, and goes there. */
  visit(at: Place): void;
  /** Whether either pane shows a stage. */
  isShown(stage: string): boolean;
  /** The settings that bring a stage into this pane, unless it is in view already. */
  toStage(stage: string): Settings;
  /** Calls back once the pane is in the document, where things can be measured and scrolled. */
  whenShown(start: () => void): void;
  /** Calls back with the pinned line: once the pane is shown, and whenever another is pinned. */
  followLine(follower: (line: string) => void): void;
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

type Annotation = { at: At | null; kind: string; text: string };

interface About {
  subtitle: string;
  files: { name: string; text: string }[];
  diagnostics: Annotation[];
  opens_as_written: boolean;
  methods: string[][];
  absent: Record<string, string>;
  postponed: string[];
}

/** Where the data comes from: the document, or the playground's compiler. */
interface Parts {
  has(part: string): boolean;
  load(part: string): Promise<unknown>;
}

/** What shows the source: a listing, or the playground's editor. Lines are named as `lineOf` names them. */
interface SourceView {
  element: HTMLElement;
  draw(withRemarks: boolean): void;
  reveal(line: string): void;
  /** Starts a search. */
  search(): void;
  /** For a view whose lines are not lit with all other elements. */
  light?(line: string | undefined): void;
}

/** What the frame does with a line that the reader points at, or chooses. */
type SourceActions = { point(line: string): void; pin(line: string): void };

type Piece = { ids: string[]; svg: string; note: string | null };
type Drawing = { title: string; pieces: Piece[] };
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
type Ssa = Functions<Code> & {
  construction: Functions<{ steps: SsaStep[] }>;
  dead_phis?: { function: string; variable: string; block: string }[];
};

type BasicBlock = Block & {
  leader: string[];
  edges: { to: string; when: boolean | null; back: boolean }[];
  reachable: boolean;
  exits: boolean;
};
type Dominators = {
  blocks: { label: string; at: Place; idom: string | null; frontier: string[] }[];
  unreachable: string[];
  note?: string;
} & Visits;
type Loop = { header: string; at: Place; depth: number; blocks: string[]; latches: string[]; exits: string[][] };
type Loops = { loops: Loop[]; irreducible: string[][] };
type Sets = { in: string[]; out: string[] };
type Visit = Sets & { block: string; changed: boolean; worklist: string[] };
type Visits = { steps?: Visit[]; more_steps?: number };
type Dataflow = Visits & {
  note?: string;
  definitions?: { name: string; instruction: string; block: string | null; at: Place }[];
  blocks: (Block & Sets & { gen: string[]; kill: string[] })[];
};
type CodeMotion = {
  note?: string;
  blocks: (Block & { earliest: string[]; latest: string[]; insert: string[]; replace: string[] })[];
  analyses: (Dataflow & { name: string; meaning: string })[];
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
  moves: string[];
  excluded: string[];
  cost: number;
  register: string | null;
  constant: boolean;
};
type ColouringStep = { action: string; web: string; with?: string; members?: string[]; detail: string };
type Colouring = {
  as_written: boolean;
  note?: string;
  integer_colours: string[];
  float_colours: string[];
  webs: Web[];
  steps?: ColouringStep[];
};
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
  steps: { number: number; results: string[] | null; line: Place; changed: Activation[]; output: string }[];
  output: string;
  end: string;
  at: Place;
  stack: Activation[];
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
type Conflict = {
  kind: string;
  row: number;
  lookahead: string;
  rules: string[];
  input: string[];
  ambiguity: { sentence: string } | null;
  fix: string;
};
type Conflicts = { method: string; explained: Conflict[] };
type ParseStep = { stack: string[]; row: number | null; input: string[]; action: string; is_guess: boolean };
type ParseNode = { symbol: string; children: number[] };
type ChartItem = { text: string; origin: number; operation: string };
type Chart = { item_count: number; sets: { token: string | null; items: ChartItem[] }[] };
type ParserRun = {
  method: string;
  accepted: boolean;
  is_sentence: boolean | null;
  step_count: number;
  steps: ParseStep[];
  chart?: Chart;
  tree: ParseNode[];
  other_trees?: ParseNode[][];
  tree_count?: string;
  error: string | null;
  complaint: string | null;
};
type SententialForm = { symbols: string[]; rule: string | null; next: number | null };
type Derivations = Record<"leftmost" | "rightmost", { step_count: number; forms: SententialForm[] }>;

type FiniteAutomaton<Step> = {
  states: number;
  columns: string[];
  rows: { accepting: boolean; token?: string; members: number[]; targets: number[][] }[];
  steps?: Step[];
};
type Fragment = { construction: string; pattern: string; entry: number; exit: number };
type Move = { from: number; on: string; moved: number[]; closure: number[]; to: number; is_new: boolean };
type Partition = { round: number; groups: number[][] };
type Matching = { word: string; matches: boolean; trace: number[][] };
type ScanStep = {
  line: number;
  column: number;
  condition: string | null;
  moves: { character: string; state: number; accepts: string | null }[];
  rules: string[];
  token: string | null;
  text: string;
  is_skipped: boolean;
};
type Scan = { step_count: number; steps?: ScanStep[] };
