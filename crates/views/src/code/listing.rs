//! `tac`, `ssa` and `ir`: the IR's own text, which compiles again when it is that of a whole file.

use crate::document::{Functions, paragraphs};
use crate::{At, Lens, Printout, View};
use limpide_draw::text::{HEADING, LABEL, paint};
use limpide_ir::text::{Printer, print_function, print_module_with};
use limpide_ir::{Attributes, Definition, Function, InstId, Linkage, Module};
use serde::Serialize;

#[derive(Serialize)]
pub struct Listing {
    text: String,
    #[serde(flatten)]
    functions: Functions<ListedFunction>,
}

#[derive(Serialize)]
struct ListedFunction {
    header: String,
    blocks: Vec<BlockCode>,
}

#[derive(Clone, Serialize)]
pub struct BlockCode {
    pub label: String,
    pub instructions: Vec<String>,
    /// One for each instruction.
    pub positions: Vec<Option<At>>,
}

/// A line of code, and where in the source it comes from.
#[derive(Clone, PartialEq, Serialize)]
pub struct Line {
    pub text: String,
    pub at: Option<At>,
}

impl BlockCode {
    pub fn new(lens: Lens, func: &Function, label: &str, lines: &[(InstId, String)]) -> BlockCode {
        let (instructions, positions) = lines
            .iter()
            .map(|(id, text)| (text.clone(), lens.at(func.loc(*id))))
            .unzip();
        BlockCode {
            label: label.into(),
            instructions,
            positions,
        }
    }
}

pub fn listing(lens: Lens, module: &Module) -> Listing {
    let functions = lens.each(module, |func| {
        let printer = Printer::new(module, func);
        let block = |&block: &_| {
            BlockCode::new(
                lens,
                func,
                printer.label(block),
                &printer.lines(block, false),
            )
        };
        ListedFunction {
            header: printer.header(),
            blocks: func.layout.iter().map(block).collect(),
        }
    });
    let text = match lens.request.function {
        Some(_) => paragraphs(
            lens.functions(module)
                .map(|func| print_function(module, func)),
        ),
        None => whole_file(lens, module.clone()),
    };
    Listing { text, functions }
}

/// Of the functions in system headers, keeps those without which the text would not compile.
fn whole_file(lens: Lens, mut module: Module) -> String {
    let mut functions = std::mem::take(&mut module.functions);
    functions.retain(|func| {
        let global = &mut module.globals[func.global];
        let is_in_library =
            global.linkage == Linkage::InlineOnly && !global.has(Attributes::ALWAYS_INLINE);
        let is_dropped = is_in_library && lens.is_system(func.at);
        if is_dropped {
            global.linkage = Linkage::External;
            global.definition = Definition::Elsewhere(None);
        }
        !is_dropped
    });
    print_module_with(&module, &functions)
}

impl View for Listing {
    fn printout(&self) -> Printout {
        let coloured = |line: &str| match line.split_once(':') {
            _ if line.starts_with("function ") => paint(HEADING, line) + "\n",
            Some((label, rest)) if !label.contains(' ') => {
                format!("{}:{rest}\n", paint(LABEL, label))
            }
            _ => format!("{line}\n"),
        };
        Printout::default().listing(self.text.lines().map(coloured).collect())
    }
}
