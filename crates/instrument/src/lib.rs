//! Code that lets a tool watch a program run.
//!
//! | Flag | Adds | When |
//! |---|---|---|
//! | `--coverage` | Counters on edges, for gcov | Before the passes, so that the counts are those of the source |
//! | `-fprofile-generate` | Counters on edges and indirect calls, for `-fprofile-use` | Before the passes, where the counts will be put |
//! | `-finstrument-functions` | Calls of the program's own hooks | Before the passes, so that inlined calls are seen |
//! | `-pg` | A call of the C library's profiler | After the passes, since gprof knows only real functions |

pub mod coverage;
mod entry;
pub mod profile;
mod symbols;

pub use entry::{HookExclusions, call_hooks, call_profiler};
