//! A switch whose cases only choose constants becomes a bounds test and loads from new tables.
//!
//! It is a module pass because it adds data. It handles functions in SSA form, and is linear in the tables.

use crate::{Notes, duplicate, edit};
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

/// The block whose phis take the constants, or `None` if they are returned.
type Destination = Option<Block>;
type Row = SmallVec<[Operand; MAX_TABLES]>;

pub fn run(module: &mut Module, notes: &mut Notes) {
    let mut functions = std::mem::take(&mut module.functions);
    for func in functions
        .iter_mut()
        .filter(|func| func.is_ssa && func.settings.jump_tables)
    {
        let mut changed = false;
        for index in 0..func.layout.len() {
            let (block, end) = (func.layout[index], func.terminator(func.layout[index]));
            if let Inst::Switch(switch) = &func[end]
                && let Some((destination, rows)) = tabulate(func, block, switch)
            {
                notes.remark(func.global, RemarkKind::Done, func.loc(end), || {
                    "replaced a switch by a table of its results".into()
                });
                replace(func, module, block, destination, &rows);
                changed = true;
            }
        }
        if changed {
            edit::keep_reachable(func, &Cfg::new(func));
        }
    }
    module.functions = functions;
}

/// What happens after the switch in `block` picks `target`, if it is only that constants are passed on.
fn outcome(func: &Function, block: Block, target: Block) -> Option<(Destination, Row)> {
    let inputs = |join: Block, source: Block| {
        let input = |id: InstId| {
            Some(edit::value_on_edge(
                func,
                source,
                join,
                func[id].result()?.into(),
            ))
        };
        func.phis(join)
            .take(MAX_TABLES + 1)
            .map(input)
            .collect::<Option<Row>>()
    };
    let (destination, row) = match &func[func.first(target)?] {
        Inst::Return(values) => (None, values.iter().copied().collect()),
        &Inst::Jump(join) => (Some(join), inputs(join, target)?),
        _ => (Some(target), inputs(target, block)?),
    };
    let is_constant =
        |value: &Operand| value.bits().is_some() || matches!(value, Operand::Global(..));
    ((1..=MAX_TABLES).contains(&row.len()) && row.iter().all(is_constant))
        .then_some((destination, row))
}

/// A row for each value from the least case to the greatest.
fn tabulate(func: &Function, block: Block, switch: &Switch) -> Option<(Destination, Vec<Row>)> {
    let (first, last) = (switch.cases.first()?, switch.cases.last()?);
    let limit = MAX_ENTRIES.min(MAX_SPARSENESS * switch.cases.len() as i64);
    last.high
        .checked_sub(first.low)
        .filter(|&span| span < limit && switch.cases.len() >= MIN_CASES)?;
    let (destination, _) = outcome(func, block, first.target)?;
    let row = |value| {
        outcome(func, block, switch.target_of(value))
            .filter(|found| found.0 == destination)
            .map(|found| found.1)
    };
    Some((
        destination,
        (first.low..=last.high).map(row).collect::<Option<_>>()?,
    ))
}

fn replace(
    func: &mut Function,
    module: &mut Module,
    block: Block,
    destination: Destination,
    rows: &[Row],
) {
    let (end, pointer) = (func.terminator(block), module.target.pointer());
    let Inst::Switch(switch) = std::mem::replace(&mut func[end], Inst::Unreachable) else {
        return;
    };
    let (ty, least) = (switch.ty, Operand::Int(switch.cases[0].low));
    let mut index = edit::compute_before(func, end, ty, |dst| {
        Inst::binary(dst, BinaryOp::Sub, ty, switch.value, least)
    });
    let (inside, test) = (
        edit::add_block(func),
        Test {
            cond: Cond::ULt,
            ty,
            left: index,
            right: Operand::Int(rows.len() as i64),
        },
    );
    func[end] = Inst::Branch {
        test,
        then: inside,
        otherwise: switch.default,
        hint: Hint::None,
    };
    let exit = func.append(inside, Inst::Unreachable, func.loc(end));
    if ty != pointer {
        let op = if ty < pointer {
            Conversion::ZeroExtend
        } else {
            Conversion::Truncate
        };
        index = edit::compute_before(func, exit, pointer, |dst| Inst::Convert {
            dst,
            op,
            from: ty,
            to: pointer,
            value: index,
        });
    }
    let types: Vec<Type> = match destination {
        Some(join) => func
            .phis(join)
            .filter_map(|id| func[id].result())
            .map(|var| func.type_of(var))
            .collect(),
        None => func.results.to_vec(),
    };
    let mut values = types
        .into_iter()
        .enumerate()
        .map(|(column, ty)| {
            let (table, access) = new_table(module, rows.iter().map(|row| row[column]), ty);
            let width = Operand::Int(access.ty.bytes().into());
            let offset = edit::compute_before(func, exit, pointer, |dst| {
                Inst::binary(dst, BinaryOp::Mul, pointer, index, width)
            });
            let entry = edit::compute_before(func, exit, pointer, |dst| {
                Inst::address(dst, BinaryOp::Add, pointer, table, offset)
            });
            edit::compute_before(func, exit, ty, |dst| Inst::Load {
                dst,
                address: Address::from(entry),
                access,
            })
        })
        .collect::<Row>()
        .into_iter();
    func[exit] = destination.map_or_else(|| Inst::Return(values.clone().collect()), Inst::Jump);
    for join in duplicate::successors(func, inside) {
        edit::for_each_phi(func, join, |_, inputs| {
            inputs.extend(values.next().map(|value| (inside, value)))
        });
    }
}

/// The address of a new table, and how to read it. Integers get the narrowest type that holds them all.
fn new_table(
    module: &mut Module,
    entries: impl Iterator<Item = Operand> + Clone,
    ty: Type,
) -> (Operand, Access) {
    let fits = |narrow: &Type| {
        entries.clone().all(|entry| {
            entry
                .as_int()
                .is_some_and(|value| narrow.signed(value) == value)
        })
    };
    let stored = [Type::I8, Type::I16, Type::I32]
        .into_iter()
        .find(fits)
        .unwrap_or(ty);
    let mut data = Data::default();
    for entry in entries {
        if let Operand::Global(target, addend) = entry {
            data.refs.push(DataRef {
                offset: data.size,
                target,
                addend: addend.into(),
                kind: DataRefKind::Pointer,
            });
        }
        data.bytes
            .extend(&entry.bits().unwrap_or(0).to_le_bytes()[..stored.bytes() as usize]);
        data.size += u64::from(stored.bytes());
    }
    let global = Global::new(
        None,
        GlobalKind::Data,
        Linkage::Internal,
        Definition::Data(data),
    );
    let id = module.globals.push(Global {
        attributes: Attributes::READ_ONLY,
        align: stored.bytes(),
        ..global
    });
    (
        Operand::Global(id, 0),
        Access {
            signed: stored < ty,
            ..Access::plain(stored)
        },
    )
}
