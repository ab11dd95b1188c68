//! The stages that can be shown, and what each can do.

use crate::Format;
use clap::ValueEnum;
use std::fmt;

/// In the order of the compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Stage {
    /// The tokens, one a line
    Tokens,
    /// The derivation tree of a Mini program
    Cst,
    /// The syntax tree, with types
    Ast,
    /// The scopes, and what each name means
    Symbols,
    /// Three-address code, as lowered
    Tac,
    /// That code as quadruples
    Quads,
    /// That code as triples
    Triples,
    /// The expression DAG of each block
    Dag,
    /// The dependences within each block
    Deps,
    /// The basic blocks and their edges
    Cfg,
    /// The dominator tree and frontiers
    Dominators,
    /// The post-dominator tree and control dependences
    #[value(alias = "post-dominators")]
    Postdominators,
    /// The loop nest
    Loops,
    /// Live variables
    Liveness,
    /// Reaching definitions
    Reaching,
    /// Available expressions
    Available,
    /// The four analyses of lazy code motion, and where it computes each expression
    #[value(alias = "lazy-code-motion")]
    Lcm,
    /// The code in SSA form
    Ssa,
    /// What each pass changed
    Passes,
    /// The optimizer's decisions, at source lines
    Remarks,
    /// The code after the passes
    Ir,
    /// Machine instructions over virtual registers
    Isel,
    /// The interference graph
    Interference,
    /// The colouring of that graph
    Regalloc,
    /// Activation records and machine frames
    Frames,
    /// What lies in code, read-only data, data and bss
    Memory,
    /// WebAssembly's stack code
    Stack,
    /// Assembly, with the source lines between
    Asm,
}

impl Stage {
    pub fn all() -> impl Iterator<Item = Stage> {
        Stage::value_variants().iter().copied()
    }

    pub fn has_format(self, format: Format) -> bool {
        use Stage::*;
        match format {
            Format::Text | Format::Json | Format::Markdown | Format::Latex => true,
            Format::Term => matches!(self, Cst | Ast),
            Format::Dot | Format::Svg => {
                self.analyzes_code()
                    || matches!(self, Cst | Ast | Symbols | Interference | Regalloc)
            }
        }
    }

    pub fn has_steps(self) -> bool {
        use Stage::*;
        matches!(
            self,
            Dominators
                | Postdominators
                | Liveness
                | Reaching
                | Available
                | Lcm
                | Ssa
                | Interference
                | Regalloc
        )
    }

    /// Whether `--as-written` applies.
    pub fn has_form_as_written(self) -> bool {
        self.analyzes_code() || matches!(self, Stage::Ssa | Stage::Interference | Stage::Regalloc)
    }

    /// Whether it is about the blocks of the code after the passes, if there are any.
    pub fn analyzes_code(self) -> bool {
        (Stage::Dag..=Stage::Lcm).contains(&self)
    }

    /// Whether it can treat each statement as a block.
    pub fn follows_edges(self) -> bool {
        (Stage::Cfg..=Stage::Lcm).contains(&self)
    }

    pub fn needs_registers(self) -> bool {
        matches!(self, Stage::Isel | Stage::Interference | Stage::Regalloc)
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}
