//! Gives each global a red zone after it, and tells the run-time library of them all when the unit is loaded.
//!
//! ```text
//! data table size 40       →      data table size 96 align 32
//!                                 descriptor: @table, 40, 96, "table", "main.c", ...
//!                                 constructor: __asan_register_globals(@descriptor, 1)
//! ```
//!
//! The library poisons the red zones, and names the variables in its reports. Linear.

use super::inserter::Inserter;
use super::runtime::Linkables;
use limpide_ir::{
    AddressParts, Attributes, Data, DataRef, DataRefKind, Definition, Function, Global, GlobalId,
    GlobalKind, Initializer, Inst, Linkage, Operand,
};
use limpide_source::Loc;

/// A protected global starts and ends at a multiple of this, and has at least so much red zone.
const RED_ZONE: u64 = 32;
/// It is below any that a program may use, so the library is ready for all constructors.
const PRIORITY: u16 = 99;
/// The library has this function only if it reads descriptors as they are written here.
const VERSION_CHECK: &str = "version_mismatch_check_v8";

pub fn protect(linkables: &mut Linkables) {
    let module = &mut *linkables.module;
    let mut protected = Vec::new();
    if module.settings.sanitizing.has_part(AddressParts::GLOBALS) {
        protected.extend(module.globals.indices());
        protected.retain(|&id| may_grow(&module.globals[id]));
    }
    let sites = add_sites(linkables, &protected);
    let mut descriptors = Data::default();
    for (&id, site) in protected.iter().zip(sites) {
        describe(linkables, id, site, &mut descriptors);
    }

    let mut at_start = vec![("init", Vec::new()), (VERSION_CHECK, Vec::new())];
    if !protected.is_empty() {
        let table = Operand::Global(linkables.table(descriptors), 0);
        let args = vec![table, Operand::Int(protected.len() as i64)];
        at_start.push(("register_globals", args.clone()));
        // A shared library may be unloaded, and its addresses be used again.
        let at_end = [("unregister_globals", args)];
        let destructor = add_initializer(linkables, "asan.module_end", &at_end);
        linkables.module.destructors.push(destructor);
    }
    let constructor = add_initializer(linkables, "asan.module_start", &at_start);
    linkables.module.constructors.push(constructor);
}

/// A program may rely on how a section of its own is laid out, and the linker chooses the size of a common symbol.
fn may_grow(global: &Global) -> bool {
    matches!(&global.definition, Definition::Data(data) if data.size > 0)
        && global.kind == GlobalKind::Data
        && global.section.is_none()
        && !matches!(global.linkage, Linkage::Common | Linkage::InlineOnly)
        && !global.has(Attributes::NO_RED_ZONE)
}

fn push_word(table: &mut Data, word: u64) {
    table.bytes.extend(word.to_le_bytes());
    table.size += 8;
}

/// Adds an address, or null.
fn push_pointer(table: &mut Data, pointer: Operand) {
    if let Operand::Global(target, addend) = pointer {
        table.refs.push(DataRef {
            offset: table.size,
            target,
            addend: addend.into(),
            kind: DataRefKind::Pointer,
        });
    }
    push_word(table, 0);
}

const NULL: Operand = Operand::Int(0);

/// Makes a table of the files, lines and columns of the definitions. Gives the address of each one's entry, or null.
fn add_sites(linkables: &mut Linkables, protected: &[GlobalId]) -> Vec<Operand> {
    let mut table = Data::default();
    let mut offsets = Vec::new();
    for &id in protected {
        let module = &linkables.module;
        let site = module.declarations.by_position.get(&module.globals[id].at);
        offsets.push(site.map(|_| table.size as i32));
        if let Some(&site) = site {
            let file = module.names.bytes(site.file).to_vec();
            push_pointer(&mut table, Operand::Global(linkables.text(&file), 0));
            push_word(
                &mut table,
                u64::from(site.column) << 32 | u64::from(site.line),
            );
        }
    }
    let table = (table.size > 0).then(|| linkables.table(table));
    let entry = |offset: Option<i32>| Some(Operand::Global(table?, offset?));
    offsets
        .into_iter()
        .map(|offset| entry(offset).unwrap_or(NULL))
        .collect()
}

/// Adds the red zone to a global, and its descriptor to the table.
fn describe(linkables: &mut Linkables, id: GlobalId, site: Operand, table: &mut Data) {
    let module = &mut *linkables.module;
    let global = &mut module.globals[id];
    let Definition::Data(data) = &mut global.definition else {
        unreachable!("only data is protected")
    };
    let size = data.size;
    data.size = size.next_multiple_of(RED_ZONE) + RED_ZONE;
    let padded_size = data.size;
    global.align = global.align.max(RED_ZONE as u32);
    let name = match global.name {
        Some(name) => module.names.text(name).into_owned(),
        None if global.has(Attributes::STRING) => "<string literal>".into(),
        None => "<unnamed>".into(),
    };
    // The linker would merge a string with others, and drop its red zone.
    global.attributes -= Attributes::STRING;
    global.attributes |= Attributes::NO_RED_ZONE;
    let unit = module.declarations.unit.clone();

    push_pointer(table, Operand::Global(own_copy(linkables, id, &name), 0));
    push_word(table, size);
    push_word(table, padded_size);
    push_pointer(table, Operand::Global(linkables.text(name.as_bytes()), 0));
    push_pointer(table, Operand::Global(linkables.text(unit.as_bytes()), 0));
    // Only C++ has initializers that run.
    push_word(table, 0);
    push_pointer(table, site);
    push_pointer(table, one_definition_indicator(linkables, id, &name));
}

/// A symbol for this unit's definition, even if another one wins, which may have no red zone.
fn own_copy(linkables: &mut Linkables, id: GlobalId, name: &str) -> GlobalId {
    if !linkables.module.is_replaceable(id) {
        return id;
    }
    let alias = linkables.unused_name(&format!("asan.own.{name}"));
    let definition = Definition::Alias(id);
    linkables.add(Global::new(
        Some(alias),
        GlobalKind::Data,
        Linkage::Internal,
        definition,
    ))
}

/// A byte that all definitions of one name share. The library sets it, and so notices a second one.
fn one_definition_indicator(linkables: &mut Linkables, id: GlobalId, name: &str) -> Operand {
    let global = &linkables.module.globals[id];
    if global.linkage != Linkage::External {
        return NULL;
    }
    let visibility = global.visibility;
    let name = linkables.unused_name(&format!("__odr_asan.{name}"));
    let byte = Definition::Data(Data {
        size: 1,
        ..Data::default()
    });
    let indicator = linkables.add(Global {
        visibility,
        ..Global::new(Some(name), GlobalKind::Data, Linkage::External, byte)
    });
    Operand::Global(indicator, 0)
}

/// Adds a function that calls these functions of the library, each with its arguments.
fn add_initializer(
    linkables: &mut Linkables,
    name: &str,
    calls: &[(&str, Vec<Operand>)],
) -> Initializer {
    let name = Some(linkables.unused_name(name));
    let global = Global::new(
        name,
        GlobalKind::Function,
        Linkage::Internal,
        Definition::Code,
    );
    let function = linkables.add(global);
    let mut func = Function::new(function, Loc::NONE);
    func.settings = linkables.module.settings;
    func.settings.sanitizing.address_parts = AddressParts::empty();
    let entry = crate::edit::add_block(&mut func);
    let end = func.append(entry, Inst::Return(Default::default()), Loc::NONE);
    for (callee, args) in calls {
        Inserter::before(&mut func, end).call(linkables.function(callee), args);
    }
    linkables.module.functions.push(func);
    Initializer {
        function,
        priority: Some(PRIORITY),
    }
}
