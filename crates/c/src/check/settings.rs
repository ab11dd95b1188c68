//! The settings of each function: those of the command line, then of the pragmas around it, then of its attributes.

use super::{Attributes, Checker};
use crate::tree::*;
use limpide_ir::{Level, Settings, StackProtector, Target};
use limpide_source::{Loc, Symbol};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RequestKind {
    Optimize,
    Target,
    /// A flag of the command line, which some other attribute stands for.
    Flag,
}

/// One option that an attribute asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct OptionRequest {
    kind: RequestKind,
    option: Symbol,
}

/// What the declarations of one function have said so far.
#[derive(Default)]
struct FunctionChoice {
    /// The settings after the pragmas around the latest declaration that had any.
    pragmas: Option<Settings>,
    requests: Vec<OptionRequest>,
}

#[derive(Default)]
pub(super) struct Choices {
    by_function: FxHashMap<GlobalId, FunctionChoice>,
    /// The state of `#pragma STDC FENV_ACCESS` outside functions.
    pub fenv_access: bool,
}

fn follow(
    settings: &mut Settings,
    kind: RequestKind,
    option: &str,
    target: Target,
) -> Result<(), String> {
    match kind {
        RequestKind::Optimize => settings.apply_optimize(option, target),
        RequestKind::Target => settings.apply_target(option, target),
        RequestKind::Flag if settings.apply_flag(option, target) => settings.check(target),
        RequestKind::Flag => Err(format!(
            "this attribute stands for '{option}', which is not a valid option"
        )),
    }
}

fn follow_flags(settings: &mut Settings, flags: GlobalFlags) {
    let protector = &mut settings.protections.stack_protector;
    if flags.contains(GlobalFlags::NO_STACK_PROTECTOR) {
        *protector = StackProtector::None;
    } else if flags.contains(GlobalFlags::STACK_PROTECT) && *protector != StackProtector::None {
        *protector = StackProtector::All;
    }
    settings.saves_all_registers |= flags.contains(GlobalFlags::SAVES_ALL_REGISTERS);
    if flags.contains(GlobalFlags::UNOPTIMIZED) {
        settings.level = Level::O0;
    }
    if flags.contains(GlobalFlags::NAKED) {
        // All these need a frame.
        settings.is_naked = true;
        settings.protections.stack_protector = StackProtector::None;
        settings.protections.probe_stack = false;
        settings.keep_frame_pointer = false;
        settings.sibling_calls = false;
    }
}

impl Checker<'_> {
    /// Adds the arguments of an `optimize` or `target` attribute: lists of options, or for the first, a level.
    pub(super) fn request_options(
        &mut self,
        to: &mut Attributes,
        kind: RequestKind,
        arguments: &[ExprId],
    ) {
        for &argument in arguments {
            let at = self.at(argument);
            if let Some(options) = self.literal_symbol(argument) {
                let options = self.pp.names.text(options).into_owned();
                for option in options.split(',') {
                    self.request(to, kind, option, at);
                }
            } else if kind == RequestKind::Target {
                self.reject_operand(
                    argument,
                    at,
                    "an argument of 'target' must be a string literal",
                );
            } else if let Some(level) =
                self.integer_constant_value(argument, "a level of optimization")
            {
                self.request(to, kind, &level.to_string(), at);
            }
        }
    }

    /// Adds one option, if it is valid.
    pub(super) fn request(
        &mut self,
        to: &mut Attributes,
        kind: RequestKind,
        option: &str,
        at: Loc,
    ) {
        let mut trial = *self.pp.settings();
        match follow(&mut trial, kind, option, self.options.target) {
            Ok(()) => to.details().requests.push(OptionRequest {
                kind,
                option: self.pp.names.intern(option),
            }),
            Err(message) => self.error(at, message),
        }
    }

    pub(super) fn requests_of(&self, function: GlobalId) -> &[OptionRequest] {
        self.choices
            .by_function
            .get(&function)
            .map_or(&[], |choice| &choice.requests)
    }

    /// Whether a function that is declared here with these attributes may differ from the command line.
    #[inline]
    pub(super) fn affects_settings(&self, attributes: &Attributes) -> bool {
        self.pp.chosen_options().is_some()
            || attributes.flags.intersects(GlobalFlags::OF_SETTINGS)
            || attributes
                .details
                .as_ref()
                .is_some_and(|details| !details.requests.is_empty())
    }

    /// Takes in one more declaration of a function.
    pub(super) fn choose_settings(&mut self, function: GlobalId, attributes: &Attributes, at: Loc) {
        let global = &mut self.unit.globals[function];
        let new = attributes
            .details
            .as_ref()
            .map_or(&[][..], |details| &details.requests);
        let is_target = |request: &OptionRequest| request.kind == RequestKind::Target;
        let choice = self.choices.by_function.entry(function).or_default();
        // A new list of options replaces that of an earlier declaration.
        for kind in [RequestKind::Optimize, RequestKind::Target] {
            if new.iter().any(|request| request.kind == kind) {
                choice.requests.retain(|request| request.kind != kind);
            }
        }
        choice.requests.retain(|request| !new.contains(request));
        choice.requests.extend(new);

        let rare = global.rare.get_or_insert_default();
        rare.has_target |= new.iter().any(is_target);
        // Pragmas do not reach back to a body that came before them.
        let is_defined = matches!(global.definition, Definition::Function(_))
            && !global.flags.contains(GlobalFlags::INLINE_ONLY);
        if let Some(chosen) = self.pp.chosen_options().filter(|_| !is_defined) {
            choice.pragmas = Some(chosen.settings);
            rare.has_target |= chosen.has_target;
        }

        let mut settings = choice.pragmas.unwrap_or(self.unit.settings);
        let mut fault = None;
        // The attributes that are about one setting outrank `optimize`, wherever they stand.
        for kind in [
            RequestKind::Optimize,
            RequestKind::Target,
            RequestKind::Flag,
        ] {
            for request in choice
                .requests
                .iter()
                .filter(|request| request.kind == kind)
            {
                let outcome = follow(
                    &mut settings,
                    kind,
                    &self.pp.names.text(request.option),
                    self.options.target,
                );
                fault = fault.or(outcome.err());
            }
        }
        follow_flags(&mut settings, global.flags);
        rare.settings = Some(settings);
        if let Definition::Function(body) = global.definition {
            let defined = &mut self.unit.functions[body].settings;
            settings.float.environment |= defined.float.environment;
            settings.float.rounding |= defined.float.rounding;
            *defined = settings;
        }
        if let Some(message) = fault {
            self.error(at, message);
        }
    }

    /// `#pragma STDC FENV_ACCESS`. To mind the environment is never wrong, so in a block it holds for the function.
    pub(super) fn set_fenv_access(&mut self, is_on: bool) {
        match self.body.global {
            Some(_) => self.body.has_fenv_access |= is_on,
            None => self.choices.fenv_access = is_on,
        }
    }
}
