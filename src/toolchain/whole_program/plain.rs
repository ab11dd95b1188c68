//! The commonest link: objects and the C library make an executable.
//!
//! All that a trial could tell is whether the system's libraries use or define one of the program's names, as when the
//! program has its own `malloc`. That is rare, so it is checked after the link instead.

use super::elf::{self, LinkedFile};
use super::mentions::Mentions;
use super::plan::LinkPlan;
use super::trace::{self, Listing, Trace};
use crate::files;
use crate::toolchain::Toolchain;
use crate::toolchain::link::LinkJob;
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::CommandInput;
use limpide_ir::Linking;
use std::path::Path;

const PARTS_OF_C_LIBRARY: [&str; 5] = ["-lc", "-lm", "-ldl", "-lrt", "-lpthread"];

pub fn is_plain(job: &LinkJob) -> bool {
    let link = &job.options.link;
    let is_plain_input = |input: &CommandInput| match input {
        CommandInput::Source(_) => true,
        CommandInput::File(path) => trace::is_object(path),
        CommandInput::LinkerFlag(flag) => PARTS_OF_C_LIBRARY.iter().any(|part| flag == part),
    };
    let is_dynamic_executable = !link.shared && !link.statically && !link.static_pie;
    is_dynamic_executable
        && link.sanitizers.is_empty()
        && !link.counts_arcs
        && link.specs == Default::default()
        && job.options.inputs.iter().all(is_plain_input)
}

impl Toolchain<'_> {
    pub(super) fn link_without_trial(&self, job: &LinkJob, output: &Path) -> Result {
        let trace = Trace::of(Listing::of_named_objects(job)?)?;
        let is_fixed = job.options.link.pie == Some(false);
        let linked = LinkedFile {
            kind: if is_fixed {
                Linking::FixedExecutable
            } else {
                Linking::PositionIndependentExecutable
            },
            exports: Default::default(),
        };
        let mentions = Mentions::find(&job.arguments, &[], &job.folders)?;
        let plan = LinkPlan::new(job, &trace.objects, &mentions)?;
        let line = self.compile_groups(job, &plan, &linked)?;
        files::produce(output, |draft| {
            let outcome = self.traced_link(job, line.arguments, draft)?;
            let listing = Listing::read(&outcome.printed, job)?;
            let mut names = Vec::new();
            for library in &listing.libraries {
                names.extend(elf::dynamic_names(library)?);
            }
            for object in &listing.objects {
                if line.expected_objects.binary_search(&object.name).is_err() {
                    let symbols = object.interface(&object.bytes.read()?)?.symbols;
                    names.extend(symbols.into_iter().map(|symbol| symbol.name));
                }
            }
            if names.iter().any(|name| plan.is_merged_definition(name)) {
                return Err(Failure::new("a library shares a name with the program"));
            }
            files::say(outcome.messages);
            Ok(())
        })
    }
}
