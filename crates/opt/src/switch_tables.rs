//! Switch conversion: a switch whose cases only choose constants becomes a lookup table.
//!
//! ```text
//!     switch n: 1 → L1, 2 → L2, 3 → L3, default → L4          i = n - 1
//! L1: return 31                                               if i >= 3 (unsigned) goto L4
//! L2: return 28                                        →      return table[i]
//! L3: return 31
//! ```
//!
//! It is a module pass because it adds data. It handles the functions in SSA form, and is linear in
//! the tables.

use crate::{Notes, debug, edit};
use limpide_analysis::Cfg;
use limpide_ir::{
    Access, Address, Attributes, BinaryOp, Block, Cond, Conversion, Data, DataRef, DataRefKind,
    Definition, Function, Global, GlobalKind, Hint, Inst, InstId, Linkage, Module, Operand,
    RemarkKind, Switch, Test, Type,
};
use smallvec::SmallVec;

const MIN_CASES: usize = 3;
const MAX_ENTRIES: i64 = 1024;
/// A table may have this many entries for each case.
const MAX_SPARSENESS: i64 = 8;
const MAX_TABLES: usize = 3;

/// Where the constants go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Receiver {
    Return,
    PhisOf(Block),
}

/// The constants that one value of the switch chooses: one for each table.
type TableRow = SmallVec<[Operand; MAX_TABLES]>;

struct Tables {
    receiver: Receiver,
    /// A row for each value from the least case to the greatest.
    rows: Vec<TableRow>,
    /// The blocks that do nothing but pass a row on.
    skipped: Vec<Block>,
}

pub fn run(module: &mut Module, notes: &mut Notes) {
    // The functions leave the module for a while, so that it can gain data as they change.
    let mut functions = std::mem::take(&mut module.functions);
    for func in &mut functions {
        if func.is_ssa && func.settings.jump_tables {
            convert_switches(func, module, notes);
        }
    }
    module.functions = functions;
}

fn convert_switches(func: &mut Function, module: &mut Module, notes: &mut Notes) {
    let mut changed = false;
    for index in 0..func.layout.len() {
        let block = func.layout[index];
        let end = func.terminator(block);
        if let Inst::Switch(switch) = &func[end]
            && let Some(tables) = tabulate(func, block, switch)
        {
            notes.remark(func.global, RemarkKind::Done, func.loc(end), || {
                "replaced a switch by a table of its results".into()
            });
            replace_switch(func, module, end, &tables);
            changed = true;
        }
    }
    if changed {
        edit::keep_reachable(func, &Cfg::new(func));
    }
}

/// The constants that are passed on when the switch in `block` picks `target`, if nothing else happens.
fn outcome(func: &Function, block: Block, target: Block) -> Option<(Receiver, TableRow)> {
    let passed_to_phis = |source: Block, join: Block| {
        let phis = func.phis(join).take(MAX_TABLES + 1);
        let inputs = phis.map(|phi| edit::input_from(edit::phi_inputs(func, phi), source));
        (Receiver::PhisOf(join), inputs.collect::<TableRow>())
    };
    let (receiver, row) = match func[func.first(target)?] {
        Inst::Return(ref values) => (Receiver::Return, values.iter().copied().collect()),
        Inst::Jump(join) => passed_to_phis(target, join),
        _ => passed_to_phis(block, target),
    };
    let is_constant =
        |value: &Operand| value.bits().is_some() || matches!(value, Operand::Global(..));
    if row.is_empty() || row.len() > MAX_TABLES || !row.iter().all(is_constant) {
        return None;
    }
    Some((receiver, row))
}

/// The tables for a switch, if it is dense enough and all its cases give constants to one receiver.
fn tabulate(func: &Function, block: Block, switch: &Switch) -> Option<Tables> {
    if switch.cases.len() < MIN_CASES {
        return None;
    }
    let first = switch.cases.first()?;
    let last = switch.cases.last()?;
    let max_entries = MAX_ENTRIES.min(MAX_SPARSENESS * switch.cases.len() as i64);
    if last.high.checked_sub(first.low)? >= max_entries {
        return None;
    }
    let (receiver, _) = outcome(func, block, first.target)?;
    let mut rows = Vec::new();
    let mut skipped = Vec::new();
    for value in first.low..=last.high {
        let target = switch.target_of(value);
        let (own_receiver, row) = outcome(func, block, target)?;
        if own_receiver != receiver {
            return None;
        }
        rows.push(row);
        if receiver != Receiver::PhisOf(target) {
            skipped.push(target);
        }
    }
    skipped.sort_unstable();
    skipped.dedup();
    Some(Tables {
        receiver,
        rows,
        skipped,
    })
}

/// Turns the switch at `end` into a test of the bounds, and a new block that reads the tables.
fn replace_switch(func: &mut Function, module: &mut Module, end: InstId, tables: &Tables) {
    let Inst::Switch(switch) = std::mem::replace(&mut func[end], Inst::Unreachable) else {
        unreachable!("the terminator is a switch");
    };
    let ty = switch.ty;
    let least = Operand::Int(switch.cases[0].low);
    let index = edit::compute_before(func, end, ty, |dst| {
        Inst::binary(dst, BinaryOp::Sub, ty, switch.value, least)
    });
    let lookup = edit::add_block(func);
    let is_inside = Test {
        cond: Cond::ULt,
        ty,
        left: index,
        right: Operand::Int(tables.rows.len() as i64),
    };
    func[end] = Inst::Branch {
        test: is_inside,
        then: lookup,
        otherwise: switch.default,
        hint: switch
            .chances
            .last()
            .map_or(Hint::None, |default| Hint::Measured(default.complement())),
    };

    // The loads go before this terminator, which is filled in last.
    let exit = func.append(lookup, Inst::Unreachable, func.position(end));
    debug::bypass(func, &tables.skipped, exit);
    let index = resize(func, exit, index, ty, module.target.pointer());
    let types: Vec<Type> = match tables.receiver {
        Receiver::Return => func.results.to_vec(),
        Receiver::PhisOf(join) => {
            let results = func.phis(join).map(|phi| edit::phi_result(func, phi));
            results.map(|var| func.type_of(var)).collect()
        }
    };
    let mut values = Vec::new();
    for (column, ty) in types.into_iter().enumerate() {
        let entries: Vec<Operand> = tables.rows.iter().map(|row| row[column]).collect();
        values.push(load_from_table(func, module, exit, &entries, index, ty));
    }
    match tables.receiver {
        Receiver::Return => func[exit] = Inst::Return(values.into()),
        Receiver::PhisOf(join) => {
            func[exit] = Inst::Jump(join);
            let phis: Vec<InstId> = func.phis(join).collect();
            for (phi, value) in phis.into_iter().zip(values) {
                edit::phi_inputs_mut(func, phi).push((lookup, value));
            }
        }
    }
}

/// An unsigned value in another type.
fn resize(func: &mut Function, next: InstId, value: Operand, from: Type, to: Type) -> Operand {
    if from == to {
        return value;
    }
    let op = if from.bytes() < to.bytes() {
        Conversion::ZeroExtend
    } else {
        Conversion::Truncate
    };
    edit::compute_before(func, next, to, |dst| Inst::Convert {
        dst,
        op,
        from,
        to,
        value,
    })
}

/// Makes a table of `entries`, and computes `entries[index]` before `next`.
fn load_from_table(
    func: &mut Function,
    module: &mut Module,
    next: InstId,
    entries: &[Operand],
    index: Operand,
    ty: Type,
) -> Operand {
    let pointer = module.target.pointer();
    let stored = narrowest_type(entries, ty);
    let table = new_table(module, entries, stored);
    let width = Operand::Int(stored.bytes().into());
    let offset = edit::compute_before(func, next, pointer, |dst| {
        Inst::binary(dst, BinaryOp::Mul, pointer, index, width)
    });
    let entry = edit::compute_before(func, next, pointer, |dst| {
        Inst::address(dst, BinaryOp::Add, pointer, table, offset)
    });
    let access = Access {
        signed: stored.bytes() < ty.bytes(),
        ..Access::plain(stored)
    };
    edit::compute_before(func, next, ty, |dst| Inst::Load {
        dst,
        address: Address::from(entry),
        access,
    })
}

/// Integers are stored in the narrowest type that holds them all.
fn narrowest_type(entries: &[Operand], ty: Type) -> Type {
    for narrow in [Type::I8, Type::I16, Type::I32] {
        let fits = |entry: &Operand| {
            entry
                .as_int()
                .is_some_and(|value| narrow.signed(value) == value)
        };
        if entries.iter().all(fits) {
            return narrow;
        }
    }
    ty
}

/// Adds read-only data to the module, and returns its address.
fn new_table(module: &mut Module, entries: &[Operand], stored: Type) -> Operand {
    let mut data = Data::default();
    for &entry in entries {
        if let Operand::Global(target, addend) = entry {
            data.refs.push(DataRef {
                offset: data.size,
                target,
                addend: addend.into(),
                kind: DataRefKind::Pointer,
            });
        }
        // The linker fills in an address.
        let bytes = entry.bits().unwrap_or(0).to_le_bytes();
        data.bytes.extend(&bytes[..stored.bytes() as usize]);
        data.size += u64::from(stored.bytes());
    }
    let mut global = Global::new(
        None,
        GlobalKind::Data,
        Linkage::Internal,
        Definition::Data(data),
    );
    global.attributes = Attributes::READ_ONLY;
    global.align = stored.bytes();
    Operand::Global(module.globals.push(global), 0)
}
