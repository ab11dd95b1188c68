//! What the user asked to see, and how places in the source are told to them.

use crate::document::{Functions, Named};
use index_vec::IndexVec;
use limpide_ir::{Fragment, Function, GlobalId, Module};
use limpide_source::{Loc, Sources};
use serde::Serialize;
use std::fmt;

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Only this function. Without one, all that does not come from a system header.
    pub function: Option<String>,
    /// Places disregard `#line`, so that they can be found in the text of the file.
    pub physical_lines: bool,
    /// Also each step of the algorithm.
    pub steps: bool,
    /// Each statement is a block of its own.
    pub per_statement: bool,
    /// The program's own variables and blocks, as a textbook's exercise has them.
    pub as_written: bool,
}

/// A place in the source. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct At {
    /// The main file has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub line: u32,
    pub column: u32,
}

impl At {
    pub(crate) fn is_on_line_of(&self, other: &At) -> bool {
        (self.line, &self.file) == (other.line, &other.file)
    }

    /// `line 3`, or `list.h:3`.
    pub(crate) fn line_name(&self) -> String {
        self.file.as_ref().map_or_else(
            || format!("line {}", self.line),
            |file| format!("{file}:{}", self.line),
        )
    }
}

impl fmt::Display for At {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.file
            .iter()
            .try_for_each(|file| write!(out, "{file}:"))?;
        write!(out, "{}:{}", self.line, self.column)
    }
}

pub(crate) fn place(at: &Option<At>) -> String {
    at.as_ref().map_or(String::new(), At::to_string)
}

/// What every view looks through.
#[derive(Clone, Copy)]
pub struct Lens<'a> {
    pub sources: &'a Sources,
    /// The name of the main file.
    pub file: &'a str,
    pub request: &'a Request,
}

/// A longer source line is cut where it is quoted.
const LONGEST_QUOTE: usize = 200;

impl Lens<'_> {
    pub(crate) fn at(&self, at: Loc) -> Option<At> {
        let position = if self.request.physical_lines {
            self.sources.physical_position(at)?
        } else {
            self.sources.position(at)?
        };
        let file = Some(self.sources.name(position.file)).filter(|&name| name != self.file);
        Some(At {
            file: file.map(String::from),
            line: position.line,
            column: position.column,
        })
    }

    /// The source line of a position.
    pub(crate) fn quote(&self, at: Loc) -> String {
        let line = self
            .sources
            .line(self.sources.expansion_point(at))
            .map_or(&[][..], |it| it.0.trim_ascii());
        String::from_utf8_lossy(&line[..line.len().min(LONGEST_QUOTE)]).into()
    }

    pub(crate) fn is_system(&self, at: Loc) -> bool {
        self.sources.is_system(self.sources.expansion_point(at))
    }

    /// Whether to show the definition of `name` at `at`. Mini's `outer.inner` and `f$1` answer to `inner` and `f` too.
    pub(crate) fn shows(&self, name: &str, at: Loc) -> bool {
        let written = name
            .rsplit('.')
            .next()
            .and_then(|last| last.split('$').next());
        match self.request.function.as_deref() {
            Some(wanted) => name == wanted || written == Some(wanted),
            None => !self.is_system(at) && !name.starts_with("mini."),
        }
    }

    pub fn chosen(&self, module: &Module) -> Chosen {
        let chosen = Chosen::new(module, |id| {
            let name = module.name_of(id);
            self.shows(&name, module.globals[id].at) || self.wants_as_version(module, &name)
        });
        Chosen {
            shows_new: self.request.function.is_none(),
            ..chosen
        }
    }

    pub fn functions<'m>(&self, module: &'m Module) -> impl Iterator<Item = &'m Function> {
        module
            .functions
            .iter()
            .filter(|func| self.shows_function(module, func))
    }

    /// A `main` that the compiler made up only calls the user's code.
    pub(crate) fn shows_function(&self, module: &Module, func: &Function) -> bool {
        let name = module.name_of(func.global);
        let is_made_up =
            func.at == Loc::NONE && self.request.function.is_none() && name != Fragment::NAME;
        !is_made_up && self.shows(&name, func.at) || self.wants_as_version(module, &name)
    }

    /// Whether `name` is such as `f.avx2` or `f.resolver`, and the function asked for is that indirect `f`.
    fn wants_as_version(&self, module: &Module, name: &str) -> bool {
        let Some((whole, _)) = name.rsplit_once('.') else {
            return false;
        };
        let is_whole = |id: GlobalId| {
            matches!(
                module.globals[id].definition,
                limpide_ir::Definition::Indirect(_)
            ) && module.name_of(id) == whole
        };
        self.request.function.as_deref() == Some(whole) && module.globals.indices().any(is_whole)
    }

    pub(crate) fn named<T>(&self, module: &Module, id: GlobalId, view: T) -> Named<T> {
        Named {
            name: module.name_of(id).into(),
            at: self.at(module.globals[id].at),
            view,
        }
    }

    pub(crate) fn each<T>(
        &self,
        module: &Module,
        mut view: impl FnMut(&Function) -> T,
    ) -> Functions<T> {
        self.functions(module)
            .map(|func| self.named(module, func.global, view(func)))
            .collect()
    }
}

/// The globals to show, for an observer to consult while the module changes.
#[derive(Clone)]
pub struct Chosen {
    shown: IndexVec<GlobalId, bool>,
    shows_new: bool,
}

impl Chosen {
    pub fn new(module: &Module, is_shown: impl Fn(GlobalId) -> bool) -> Chosen {
        Chosen {
            shown: module.globals.indices().map(is_shown).collect(),
            shows_new: false,
        }
    }

    pub fn contains(&self, id: GlobalId) -> bool {
        self.shown.get(id).copied().unwrap_or(self.shows_new)
    }
}
