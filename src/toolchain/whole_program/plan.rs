//! Which units are merged with which, and what the linker gets in their place.
//!
//! A group's object stands where its first unit stood, so a later unit moves ahead of the objects in between. It may not
//! if a program could tell: if one of those defines the same weak symbol, or adds to the same list, such as that of the
//! constructors. Such a unit starts a new group.
//!
//! ```text
//! a.o gcc.o b.o c.o     →     merged-0.o gcc.o                  as a rule
//!                             merged-0.o gcc.o merged-1.o       if gcc.o and b.o have constructors
//! ```

use super::elf::{LinkedFile, SymbolRole};
use super::mentions::Mentions;
use super::trace::{self, Evidence, LoadedObject, ObjectName};
use crate::toolchain::link::LinkJob;
use limpide_compiler::failure::{Failure, Result};
use limpide_ir::{Linking, Target};
use limpide_lto::{LinkerView, SharedChoices};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// The stored units of one group take at most so many bytes, unless there is only one. This bounds the memory.
const USUAL_GROUP_BYTES: usize = 32 << 20;

pub struct UnitGroup {
    choices: SharedChoices,
    /// The argument that its object goes before.
    place: usize,
    /// Indices among the loaded objects.
    units: Vec<usize>,
    stored_size: usize,
}

/// Where an object's code will be in the final link.
#[derive(Clone, Copy)]
struct Standing {
    place: usize,
    group: Option<usize>,
}

/// What the loaded objects say of a name.
#[derive(Default)]
struct SymbolUse {
    /// The group that mentions it, unless any other object does too.
    only_group: Option<usize>,
    is_required: bool,
    is_required_by_group: bool,
    is_defined: bool,
    is_defined_by_group: bool,
    is_strong_in_group: bool,
    strong_definitions: u32,
}

pub struct LinkPlan<'a> {
    objects: &'a [LoadedObject],
    mentions: &'a Mentions,
    group_bytes: usize,
    pub groups: Vec<UnitGroup>,
    /// For each object.
    group_of: Vec<Option<usize>>,
    symbols: FxHashMap<&'a [u8], SymbolUse>,
}

pub struct FinalLink {
    pub arguments: Vec<OsString>,
    /// All that it should load, sorted.
    pub expected_objects: Vec<ObjectName>,
}

impl<'a> LinkPlan<'a> {
    pub fn new(
        job: &LinkJob,
        objects: &'a [LoadedObject],
        mentions: &'a Mentions,
    ) -> Result<LinkPlan<'a>> {
        let mut plan = LinkPlan {
            objects,
            mentions,
            group_bytes: job.options.link.group_bytes.unwrap_or(USUAL_GROUP_BYTES),
            groups: Vec::new(),
            group_of: Vec::new(),
            symbols: FxHashMap::default(),
        };
        plan.form_groups();
        if plan.groups.is_empty() {
            return Err(Failure::new(
                "no loaded object has a unit that can be merged",
            ));
        }
        plan.survey_symbols()?;
        Ok(plan)
    }

    fn form_groups(&mut self) {
        // For each name whose order matters, the last object that has it.
        let mut last_holders: FxHashMap<&[u8], Standing> = FxHashMap::default();
        for (index, object) in self.objects.iter().enumerate() {
            let holders = ordered_names(object).filter_map(|name| last_holders.get(name));
            let predecessors: Vec<Standing> = holders.copied().collect();
            let group = self.choose_group(object, &predecessors);
            let mut place = object.place;
            if let Some(number) = group {
                self.groups[number].units.push(index);
                self.groups[number].stored_size += object.stored_size;
                place = self.groups[number].place;
            }
            for name in ordered_names(object) {
                last_holders.insert(name, Standing { place, group });
            }
            self.group_of.push(group);
        }
    }

    /// The group, perhaps a new one, in which an object stays after its `predecessors`.
    fn choose_group(&mut self, object: &LoadedObject, predecessors: &[Standing]) -> Option<usize> {
        let choices = object.choices.filter(|_| self.can_merge(object))?;
        if let Some(number) = self.groups.iter().rposition(|it| it.choices == choices) {
            let group = &self.groups[number];
            let stays_ahead = |it: &Standing| it.group == Some(number) || it.place < group.place;
            if group.stored_size + object.stored_size <= self.group_bytes
                && predecessors.iter().all(stays_ahead)
            {
                return Some(number);
            }
        }
        // A new group would stand before the whole of the object's archive.
        let is_fellow_member = |it: &Standing| it.group.is_none() && it.place == object.place;
        if predecessors.iter().any(is_fellow_member) {
            return None;
        }
        self.groups.push(UnitGroup {
            choices,
            place: object.place,
            units: Vec::new(),
            stored_size: 0,
        });
        Some(self.groups.len() - 1)
    }

    fn can_merge(&self, object: &LoadedObject) -> bool {
        let traced = &object.traced;
        let mut files = std::iter::once(&traced.name.input).chain(&traced.name.member);
        // Only the linker can lead a use past the definition.
        let mut symbols = object.interface.symbols.iter();
        let has_redirected =
            symbols.any(|it| it.is_definition() && self.mentions.redirected.contains(&it.name));
        let has_unknown_order = traced.evidence == Evidence::LoadedInSomeOrder
            && ordered_names(object).next().is_some();
        traced.is_certain()
            && !has_unknown_order
            && object.argument.is_some()
            && !has_redirected
            && !files.any(|file| self.mentions.has_file(file))
    }

    fn survey_symbols(&mut self) -> Result {
        for (object, &group) in self.objects.iter().zip(&self.group_of) {
            for symbol in &object.interface.symbols {
                let usage = self.symbols.entry(&symbol.name).or_insert(SymbolUse {
                    only_group: group,
                    ..SymbolUse::default()
                });
                if usage.only_group != group {
                    usage.only_group = None;
                }
                let is_required = symbol.role == SymbolRole::StrongReference;
                let is_strong = symbol.role == SymbolRole::StrongDefinition;
                usage.is_required |= is_required && object.traced.is_certain();
                usage.is_required_by_group |= is_required && group.is_some();
                usage.is_defined |= symbol.is_definition();
                usage.is_defined_by_group |= symbol.is_definition() && group.is_some();
                usage.is_strong_in_group |= is_strong && group.is_some();
                usage.strong_definitions += u32::from(is_strong && object.traced.is_certain());
                if usage.is_strong_in_group && usage.strong_definitions > 1 {
                    let name = String::from_utf8_lossy(&symbol.name);
                    return Err(Failure::new(format_args!("'{name}' is defined twice")));
                }
            }
        }
        Ok(())
    }

    pub fn is_definition(&self, name: &[u8]) -> bool {
        self.symbols.get(name).is_some_and(|usage| usage.is_defined)
    }

    pub fn is_merged_definition(&self, name: &[u8]) -> bool {
        let usage = self.symbols.get(name);
        usage.is_some_and(|usage| usage.is_defined_by_group)
    }

    pub fn stored_units(&self, group: usize) -> Result<Vec<Vec<u8>>> {
        let mut units = Vec::new();
        for &index in &self.groups[group].units {
            let object = self.objects[index].traced.bytes.read()?;
            let unit = limpide_lto::attached(&object);
            units.push(
                unit.ok_or_else(|| Failure::new("an input has changed"))?
                    .to_vec(),
            );
        }
        Ok(units)
    }

    pub fn view(&'a self, group: usize, trial: &'a LinkedFile, target: Target) -> GroupView<'a> {
        GroupView {
            plan: self,
            group,
            trial,
            target,
        }
    }

    /// The link that takes these objects, one for each group.
    ///
    /// An archive stays among the arguments, and nothing asks for its merged members any more. But one that is loaded
    /// whole gives way to copies of its other members.
    pub fn rewrite(&self, job: &LinkJob, merged: &[PathBuf]) -> Result<FinalLink> {
        let mut slots: Vec<Vec<OsString>> = vec![Vec::new(); job.arguments.len()];
        let mut expected_objects = Vec::new();
        for (group, path) in self.groups.iter().zip(merged) {
            slots[group.place].push(path.into());
            expected_objects.push(ObjectName::of_file(path)?);
        }
        let dropped = self.dropped_inputs(job);
        for (index, object) in self.objects.iter().enumerate() {
            let traced = &object.traced;
            if self.group_of[index].is_some() || traced.evidence == Evidence::Unlisted {
                continue;
            }
            if dropped.contains(traced.name.input.as_path()) {
                let copy = job
                    .scratch
                    .write(format!("member-{index}.o"), &traced.bytes.read()?)?;
                expected_objects.push(ObjectName::of_file(&copy)?);
                slots[object.place].push(copy.into());
            } else {
                expected_objects.push(traced.name.clone());
            }
        }
        expected_objects.sort();

        let mut arguments = Vec::new();
        for name in self.names_that_load_members() {
            arguments.extend(["-u".into(), OsStr::from_bytes(name).into()]);
        }
        let files = trace::files_of_arguments(job);
        for ((argument, file), added) in job.arguments.iter().zip(files).zip(slots) {
            arguments.extend(added);
            if !file.is_some_and(|file| dropped.contains(file.as_path())) {
                arguments.push(argument.clone());
            }
        }
        Ok(FinalLink {
            arguments,
            expected_objects,
        })
    }

    /// The merged objects, and the archives with merged members that are loaded whole.
    fn dropped_inputs(&self, job: &LinkJob) -> FxHashSet<&'a Path> {
        let mut is_whole = false;
        let mut loads_whole = Vec::new();
        for argument in &job.arguments {
            match argument.to_string_lossy().trim_start_matches('-') {
                "whole-archive" => is_whole = true,
                "no-whole-archive" | "pop-state" => is_whole = false,
                _ => {}
            }
            loads_whole.push(is_whole);
        }
        let mut dropped = FxHashSet::default();
        for &index in self.groups.iter().flat_map(|group| &group.units) {
            let object = &self.objects[index];
            if object.traced.name.member.is_none() || loads_whole[object.place] {
                dropped.insert(object.traced.name.input.as_path());
            }
        }
        dropped
    }

    /// A member must be loaded even if the code that asked for it is dead, since it may have a constructor.
    fn names_that_load_members(&self) -> BTreeSet<&'a [u8]> {
        let mut names = BTreeSet::new();
        for (object, group) in self.objects.iter().zip(&self.group_of) {
            if group.is_some() || object.traced.name.member.is_none() {
                continue;
            }
            for symbol in object
                .interface
                .symbols
                .iter()
                .filter(|it| it.is_definition())
            {
                let usage = &self.symbols[&symbol.name[..]];
                if usage.is_required_by_group && !usage.is_defined_by_group {
                    names.insert(&symbol.name[..]);
                }
            }
        }
        names
    }
}

/// The symbols and sections for which it matters which of two objects comes first.
fn ordered_names(object: &LoadedObject) -> impl Iterator<Item = &[u8]> {
    let symbols = object.interface.symbols.iter();
    let yielding = symbols.filter(|symbol| symbol.role == SymbolRole::YieldingDefinition);
    let names = yielding.map(|symbol| &symbol.name);
    names
        .chain(&object.interface.ordered_sections)
        .map(Vec::as_slice)
}

/// The link as one group sees it.
pub struct GroupView<'a> {
    plan: &'a LinkPlan<'a>,
    group: usize,
    trial: &'a LinkedFile,
    target: Target,
}

impl LinkerView for GroupView<'_> {
    fn output(&self) -> Linking {
        self.trial.kind
    }

    fn is_needed_outside(&self, name: &[u8]) -> bool {
        let usage = self.plan.symbols.get(name);
        usage.is_none_or(|usage| usage.only_group != Some(self.group))
            || self.is_exported(name)
            || self.is_reserved(name)
            || self.plan.mentions.names.contains(name)
    }

    fn is_exported(&self, name: &[u8]) -> bool {
        self.trial.exports.contains(name)
    }

    fn is_required(&self, name: &[u8]) -> bool {
        let usage = self.plan.symbols.get(name);
        usage.is_some_and(|usage| usage.is_required)
    }

    fn is_reserved(&self, name: &[u8]) -> bool {
        limpide_compiler::is_called_implicitly(name, self.target)
    }
}
