//! Functions, globals and whole modules as text.

use super::print::{Printer, list, pass_mark};
use super::spelling::{Spelled, is_name, quoted};
use crate::{
    AllocationSize, Attributes, Data, DataRefKind, Definition, Function, Global, GlobalId,
    GlobalKind, Inst, Linkage, Module, Operand, Scope, Settings, SlotContents, Type, Visibility,
};
use index_vec::{IndexVec, index_vec};
use std::fmt::Write;

/// The attributes of a string that is written where it is used.
pub(super) const LITERAL: Attributes = Attributes::READ_ONLY.union(Attributes::STRING);

/// A global's name, in quotes if it needs them, or else its number.
pub(super) fn global_name(module: &Module, id: GlobalId) -> String {
    match module.globals[id].name {
        None => id.index().to_string(),
        Some(name) if is_name(&module.names.text(name)) => module.names.text(name).into(),
        Some(name) => quoted(module.names.bytes(name)),
    }
}

fn as_literal(global: &Global) -> Option<&Data> {
    let Definition::Data(data) = &global.definition else {
        return None;
    };
    let plain = global.name.is_none() && global.align == 1 && global.section.is_none();
    (plain && global.attributes == LITERAL && data.size > 0).then_some(data)
}

pub(super) fn global_address(module: &Module, id: GlobalId, offset: i64) -> String {
    let base = match as_literal(&module.globals[id]) {
        Some(data) => {
            let mut text = data.bytes.clone();
            text.resize(data.size as usize - 1, 0);
            quoted(&text)
        }
        None => format!("@{}", global_name(module, id)),
    };
    if offset == 0 {
        base
    } else {
        format!("{base}[{offset}]")
    }
}

/// Everything about a global that differs from the default, each word after a space.
fn properties(module: &Module, global: &Global) -> String {
    let mut words = Vec::new();
    if global.kind == GlobalKind::ThreadLocal {
        words.push("thread_local".to_string());
    }
    if global.linkage != Linkage::External {
        words.push(global.linkage.spelling().into());
    }
    if global.visibility != Visibility::Default {
        words.push(global.visibility.spelling().into());
    }
    for (name, _) in global.attributes.iter_names() {
        words.push(name.to_lowercase());
    }
    if global.align != 1 {
        words.push(format!("align {}", global.align));
    }
    if let Some(name) = global.section {
        words.push(format!("section {}", quoted(module.names.bytes(name))));
    }
    if let Some(AllocationSize { size, count }) = global.allocation_size {
        words.push(format!("allocates {size}"));
        if let Some(count) = count {
            words.push(format!("* {count}"));
        }
    }
    words.iter().map(|word| format!(" {word}")).collect()
}

fn results(types: &[Type]) -> String {
    if types.is_empty() {
        String::new()
    } else {
        format!(" -> {}", list(types, |ty| ty.name().into()))
    }
}

/// The line that declares or defines a global other than a function with a body.
pub fn print_global(module: &Module, id: GlobalId) -> String {
    let global = &module.globals[id];
    let name = global_name(module, id);
    let properties = properties(module, global);
    let kind = if global.kind == GlobalKind::Function {
        "function"
    } else {
        "data"
    };
    match (&global.definition, global.kind) {
        (_, GlobalKind::Label { function }) => {
            format!("label @{name} in @{}", global_name(module, function))
        }
        (Definition::Alias(of), _) => format!(
            "alias {kind} {name}{properties} = @{}",
            global_name(module, *of)
        ),
        (Definition::Indirect(resolver), _) => format!(
            "indirect function {name}{properties} by @{}",
            global_name(module, *resolver)
        ),
        (Definition::Elsewhere(Some(signature)), _) => {
            let params = list(&signature.params, |ty| ty.name().into());
            format!(
                "extern {kind} {name}({params}){}{properties}",
                results(&signature.results)
            )
        }
        (Definition::Data(data), _) => {
            let mut text = format!("data {name} size {}{properties}", data.size);
            let length = data
                .bytes
                .iter()
                .rposition(|&byte| byte != 0)
                .map_or(0, |last| last + 1);
            if length > 0 || !data.refs.is_empty() {
                _ = write!(text, " = {}", quoted(&data.bytes[..length]));
            }
            for link in &data.refs {
                _ = write!(
                    text,
                    ",\n    {}: {}",
                    link.offset,
                    global_address(module, link.target, link.addend)
                );
                if let DataRefKind::LabelDistance { from, bytes } = link.kind {
                    _ = write!(text, " - @{} size {bytes}", global_name(module, from));
                }
            }
            text
        }
        _ => format!("extern {kind} {name}{properties}"),
    }
}

impl Printer<'_> {
    /// The first line of the function, without its brace.
    pub fn header(&self) -> String {
        let module = self.module;
        let func = self.func;
        let mut params: Vec<_> = (func.params.iter())
            .map(|it| {
                self.definition(it.var)
                    + &pass_mark(it.pass)
                    + if it.restrict { " !restrict" } else { "" }
            })
            .collect();
        if func.variadic {
            params.push("...".into());
        }
        // The text means the same with the flags that it was printed with, and with none but the level.
        let bases = [
            module.settings,
            Settings {
                level: module.settings.level,
                ..Settings::default_for(module.target)
            },
        ];
        let flags = func.settings.flags_from(&bases).join(" ");
        let settings = if flags.is_empty() {
            flags
        } else {
            format!(" settings {}", quoted(flags.as_bytes()))
        };
        let profile = func.profile.map_or(String::new(), |it| {
            format!(
                " calls {} hot {} identity {}",
                it.calls, it.hot_count, it.identity
            )
        });
        format!(
            "function {}({}){}{}{}{}{}{settings}{profile}",
            global_name(module, func.global),
            params.join(", "),
            results(&func.results),
            properties(module, &module.globals[func.global]),
            match func.abi {
                crate::Abi::Standard => "",
                crate::Abi::Microsoft => " ms_abi",
            },
            if func.calls_setjmp {
                " calls_setjmp"
            } else {
                ""
            },
            if self.no_overflow { " no_overflow" } else { "" },
        )
    }

    /// The whole function. A fragment has no header, and no margin unless it has labels.
    pub fn function(&self) -> String {
        let func = self.func;
        let fragment = self
            .module
            .fragment
            .as_ref()
            .filter(|fragment| fragment.function == func.global);
        let is_fragment = fragment.is_some();
        let labelled = self.labelled();
        let width = if is_fragment && !func.layout.iter().any(|&block| labelled[block]) {
            0
        } else {
            4
        };
        let mut out = if is_fragment {
            String::new()
        } else {
            self.header() + " {\n"
        };
        // Once `a[i]` is a sum and a load, nothing else tells that `a` has cells of its own.
        let inputs = fragment
            .filter(|_| self.module.textbook_memory)
            .into_iter()
            .flat_map(|it| &it.inputs);
        let defaults = inputs
            .zip(&func.params)
            .filter_map(|(input, param)| Some((param.var, input.default?)));
        let defaults = list(defaults, |(var, value)| {
            format!("{} = {value}", self.var(var))
        });
        if !defaults.is_empty() {
            _ = writeln!(out, "{:width$}input {defaults}", "");
        }
        for (scope, parent) in func.scopes.inner() {
            _ = writeln!(
                out,
                "{:width$}scope {} in {}",
                "",
                scope.index(),
                parent.index()
            );
        }
        for &slot in &self.naming.used_slots {
            let data = func.slots[slot];
            _ = write!(
                out,
                "{:width$}slot {} size {} align {}",
                "",
                self.slot(slot),
                data.size,
                data.align
            );
            if data.scope != Scope::OUTERMOST {
                _ = write!(out, " scope {}", data.scope.index());
            }
            if data.contents != SlotContents::Plain {
                _ = write!(out, " {}", data.contents.spelling());
            }
            out.push('\n');
        }
        for &var in &self.naming.unassigned {
            _ = writeln!(
                out,
                "{:width$}{} {}",
                "",
                func.type_of(var).name(),
                self.var(var)
            );
        }
        for home in self.homes() {
            _ = writeln!(out, "{:width$}{home}", "");
        }
        for &block in &func.layout {
            let lines = self.lines_with_records(block);
            let mut margin = if labelled[block] {
                format!("{}:", self.label(block))
            } else {
                String::new()
            };
            if !margin.is_empty() && (margin.len() >= width || lines.is_empty()) {
                _ = writeln!(out, "{}", std::mem::take(&mut margin));
            }
            for line in lines {
                _ = writeln!(out, "{:width$}{line}", std::mem::take(&mut margin));
            }
        }
        if is_fragment { out } else { out + "}\n" }
    }
}

pub fn print_function(module: &Module, func: &Function) -> String {
    Printer::new(module, func).function()
}

/// Text that parses back into the same program.
pub fn print_module(module: &Module) -> String {
    print_module_with(module, &module.functions)
}

/// Like [`print_module`], for functions that have been moved out of their module.
pub fn print_module_with(module: &Module, functions: &[Function]) -> String {
    let mut head = String::new();
    if module.fragment.is_none() && !module.textbook_memory {
        _ = writeln!(head, "target {}", module.target.triple());
    }
    let needed = needing_declaration(module, functions);
    for id in module.globals.indices().filter(|&id| needed[id]) {
        _ = writeln!(head, "{}", print_global(module, id));
    }
    for (word, initializers) in [
        ("constructor", &module.constructors),
        ("destructor", &module.destructors),
    ] {
        for initializer in initializers {
            let priority = initializer
                .priority
                .map(|priority| format!(" {priority}"))
                .unwrap_or_default();
            _ = writeln!(
                head,
                "{word} @{}{priority}",
                global_name(module, initializer.function)
            );
        }
    }
    if !module.assembly.is_empty() {
        _ = writeln!(head, "assembly {}", quoted(&module.assembly));
    }
    let mut parts: Vec<_> = functions
        .iter()
        .map(|func| print_function(module, func))
        .collect();
    parts.insert(0, head);
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

/// Leaves out what is never mentioned, and the plain functions that a call declares by itself.
fn needing_declaration(module: &Module, functions: &[Function]) -> IndexVec<GlobalId, bool> {
    let mut needed = index_vec![false; module.globals.len()];
    for inst in functions
        .iter()
        .flat_map(|func| func.all_insts().map(move |id| &func[id]))
    {
        let mut is_callee = matches!(inst, Inst::Call(call) if call.direct_callee().is_some());
        inst.for_each_operand(|operand| {
            if let Operand::Global(id, _) = *operand {
                let global = &module.globals[id];
                let plain = matches!(global.definition, Definition::Elsewhere(None))
                    && global.kind == GlobalKind::Function
                    && global.name.is_some()
                    && properties(module, global).is_empty();
                needed[id] |= !(std::mem::take(&mut is_callee) && plain);
            }
        });
    }
    for it in module.constructors.iter().chain(&module.destructors) {
        needed[it.function] = true;
    }
    for (id, global) in module.globals.iter_enumerated() {
        match &global.definition {
            Definition::Data(data) => {
                for link in &data.refs {
                    needed[link.target] = true;
                }
            }
            Definition::Alias(of) | Definition::Indirect(of) => needed[*of] = true,
            Definition::Code if global.kind != GlobalKind::Function => {}
            _ => continue,
        }
        needed[id] = true;
    }
    for (id, global) in module.globals.iter_enumerated() {
        if let GlobalKind::Label { function } = global.kind {
            needed[function] |= needed[id];
        }
        needed[id] &= as_literal(global).is_none();
    }
    for func in functions.iter() {
        needed[func.global] = false;
    }
    needed
}
