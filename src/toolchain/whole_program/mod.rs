//! The link of a program whose objects carry stored units, as `-flto` makes them.
//!
//! Only the linker knows which archive members a link takes and which symbols it exports. Instead of a plugin for each
//! linker, or an imitation of one, limpide links twice:
//!
//! 1. A *trial* links the objects' machine code, and [lists what it loads](trace).
//! 2. The loaded units are put in [groups](plan), usually one. Each group is merged and compiled to one object.
//! 3. The real link takes those objects in place of the units. It must load and export what the trial did.
//!
//! A link of plain objects with the C library needs no trial: see [`plain`].
//!
//! If any step fails, the caller links the machine code as it is, which also reports any error of the program's.

mod elf;
mod mentions;
mod plain;
mod plan;
mod trace;

use super::link::LinkJob;
use super::link_line::joined;
use super::{Toolchain, dependency_file, program};
use crate::files;
use crate::system::{Process, threads};
use elf::LinkedFile;
use limpide_compiler::Product;
use limpide_compiler::failure::{Failure, Result};
use mentions::Mentions;
use plan::{FinalLink, LinkPlan};
use std::ffi::OsString;
use std::path::Path;
use trace::{Listing, Trace};

/// GNU ld names archive members only if it is asked twice.
const TRACE_FLAGS: [&str; 2] = ["--trace", "--trace"];
/// What the trial can do without.
const TRIAL_FLAGS: [&str; 2] = ["--strip-debug", "--build-id=none"];
/// What these print would be mixed with the trace. So they wait for one more link, of the same files as the real one.
const REPORT_FLAGS: [&str; 5] = ["M", "print-map", "cref", "print-memory-usage", "verbose"];

impl Toolchain<'_> {
    /// Tells whether it has made the output.
    pub(super) fn link_whole_program(&self, job: &LinkJob, output: &Path) -> bool {
        if plain::is_plain(job) && self.link_without_trial(job, output).is_ok() {
            return true;
        }
        let Err(failure) = self.link_after_trial(job, output) else {
            return true;
        };
        if self.options.verbose || failure.status == Failure::INTERNAL {
            let reason = failure.to_string().replace("limpide: error: ", "  ");
            files::say(format!(
                "limpide: note: linking without optimizing across files\n{reason}"
            ));
        }
        false
    }

    fn link_after_trial(&self, job: &LinkJob, output: &Path) -> Result {
        check_repeatable(&job.arguments)?;
        let trial_output = job.scratch.path("trial");
        let arguments = [&job.arguments[..], &TRIAL_FLAGS.map(OsString::from)].concat();
        let trial = self.traced_link(job, arguments, &trial_output)?;
        let trace = Trace::of(Listing::read(&trial.printed, job)?)?;
        let linked = LinkedFile::read(&trial_output)?;
        let mentions = Mentions::find(&job.arguments, &trace.scripts, &job.folders)?;
        let plan = LinkPlan::new(job, &trace.objects, &mentions)?;
        let mut line = self.compile_groups(job, &plan, &linked)?;
        // The trial has listed the user's own files, and the last such flag wins.
        if dependency_file::named_by(&job.arguments).is_some() {
            let ignored = job.scratch.path("ignored.d");
            line.arguments.push(joined("--dependency-file=", &ignored));
        }
        files::produce(output, |draft| {
            let outcome = self.traced_link(job, line.arguments.clone(), draft)?;
            if Listing::read(&outcome.printed, job)?.sorted_names() != line.expected_objects {
                return Err(Failure::new(
                    "the merged code changes what the linker loads",
                ));
            }
            // The copy of a library's variable counts as an export too, and may go with the code that used it.
            let exports = LinkedFile::read(draft)?.exports;
            let mut changed = exports.symmetric_difference(&linked.exports);
            if changed.any(|name| plan.is_definition(name)) {
                return Err(Failure::new("the merged code changes what is exported"));
            }
            if line.arguments.iter().any(asks_for_report) {
                return self.run_linker(job, &line.arguments, draft);
            }
            files::say(outcome.messages);
            Ok(())
        })
    }

    /// `linked` is what the link gives without merging.
    fn compile_groups(
        &self,
        job: &LinkJob,
        plan: &LinkPlan,
        linked: &LinkedFile,
    ) -> Result<FinalLink> {
        let mut objects = Vec::new();
        for index in 0..plan.groups.len() {
            let units = plan.stored_units(index)?;
            let compile = || {
                let view = plan.view(index, linked, self.target);
                limpide_compiler::compile_merged(units, &view, job.options, &Process)
            };
            let object = match threads::with_deep_stack(compile)? {
                Product::Finished(bytes) => bytes,
                Product::ForAssembler(text) => self
                    .assemble_with(program::run_quietly, &text, None, &[])
                    .map_err(|_| Failure::new("the assembler refused the merged code"))?,
            };
            objects.push(job.scratch.write(format!("merged-{index}.o"), &object)?);
        }
        plan.rewrite(job, &objects)
    }

    fn traced_link(
        &self,
        job: &LinkJob,
        mut arguments: Vec<OsString>,
        output: &Path,
    ) -> Result<program::ToolOutcome> {
        arguments.retain(|argument| !asks_for_report(argument));
        arguments.extend(TRACE_FLAGS.map(OsString::from));
        let outcome = program::run_quietly(&mut self.linker_command(job, &arguments, output)?)?;
        if !outcome.succeeded || outcome.messages.contains(super::bytecode::LINKER_COMPLAINT) {
            let messages = outcome.messages.trim_end();
            return Err(Failure::new(format_args!("a link failed: {messages}")));
        }
        Ok(outcome)
    }
}

fn asks_for_report(argument: &OsString) -> bool {
    let text = argument.to_string_lossy();
    text.starts_with('-') && REPORT_FLAGS.contains(&text.trim_start_matches('-'))
}

/// A pipe can be read only once, and a trace that the user wants must be of the user's files.
fn check_repeatable(arguments: &[OsString]) -> Result {
    for argument in arguments {
        let text = argument.to_string_lossy();
        let pipes = ["/dev/stdin", "/dev/fd/", "/proc/self/fd/"];
        if pipes.iter().any(|pipe| text.contains(pipe)) || text == "-t" || text == "--trace" {
            return Err(Failure::new(format_args!("'{text}' allows no trial link")));
        }
    }
    Ok(())
}
