/** All that the compiler is given. A link holds it, and so does a draft. An empty setting has its default. */
type Work = {
  name: string;
  text: string;
  input: string;
  level: string;
  target: string;
  passes: string;
  registers: string;
  flags: string;
  /** A task, or what to look at. */
  note: string;
};

type Example = { title: string; work: Partial<Work>; view: Record<string, string> };

/** `Job` in `job.rs` reads this. */
type Job = {
  name: string;
  text: string;
  input: string;
  arguments: string[];
  flags: string;
  registers: number | null;
  now: number;
  wanted: "outline" | "page" | "passes" | { part: string };
};

type Reply = {
  failure?: string | null;
  is_broken?: boolean;
  parts?: { about: About } & Record<string, unknown>;
  html?: string;
  passes?: string[][];
};

// `build.js` fills these in.
declare const GALLERY: Example[];
declare const WORKER_CODE: string;
declare const SITE: { version: string; files: string[] };
