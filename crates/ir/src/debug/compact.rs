//! Carrying the records over to a function that has been renumbered.
//!
//! Inlining and unrolling multiply records even where they add no instruction. So this also drops what a debugger
//! could never see: the inlined calls that have no code left, and the middle of a long run of records.

use super::records::InstRecords;
use super::{Instance, InstanceData, Record, Records, Value};
use crate::{InstId, Operand};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

/// A longer run of records before one instruction is thinned.
const LONG_RUN: usize = 64;
/// How many records back a binding looks for one that it overrides.
const NEARBY: usize = 8;

/// The records for a function whose instructions were `originals`. `renumber` gives each old operand's new name, or
/// `Undefined`.
pub(crate) fn carry_over(
    mut source: Records,
    originals: &[InstId],
    renumber: impl Fn(Operand) -> Operand,
) -> Records {
    let mut records = Records::new(source.instances[Instance::OWN].function);
    records.instances[Instance::OWN] = source.instances[Instance::OWN].clone();
    let instances = keep_instances(&source, originals, &mut records.instances);
    for mut home in std::mem::take(&mut source.homes) {
        if let Some(instance) = instances[home.piece.variable.instance]
            && let Some(place) = home.place.moved_to(renumber(home.place.operand()))
        {
            home.piece.variable.instance = instance;
            home.place = place;
            records.homes.push(home);
        }
    }
    records.reserve_like(&source, originals.len());
    let mut run: Vec<Record> = Vec::new();
    for &original in originals {
        let mut scope = source.of_inst[original].scope;
        if let Some(scope) = &mut scope {
            scope.instance = instances[scope.instance].expect("it has this instruction");
        }
        let mut next = source.first_before(original);
        if next.is_none() {
            let before = Default::default();
            records.of_inst.push(InstRecords { scope, before });
            continue;
        }
        while let Some(id) = next {
            next = source.next(id);
            let mut record = source[id].clone();
            if translate(&mut record, &instances, &renumber) {
                add_to_run(&mut run, record);
            }
        }
        if run.len() > LONG_RUN {
            thin(&mut run);
        }
        let before = records.list_of_all(&mut run);
        records.of_inst.push(InstRecords { scope, before });
    }
    records
}

/// Adds the inlined calls that have code to `kept`, and gives their new numbers.
fn keep_instances(
    source: &Records,
    insts: &[InstId],
    kept: &mut IndexVec<Instance, InstanceData>,
) -> IndexVec<Instance, Option<Instance>> {
    let mut has_code: IndexVec<Instance, bool> = index_vec![false; source.instances.len()];
    for &id in insts {
        if let Some(scope) = source.of_inst[id].scope {
            has_code[scope.instance] = true;
        }
    }
    for (instance, data) in source.instances.iter_enumerated().rev() {
        if let Some(caller) = data.call.and_then(|call| call.scope) {
            has_code[caller.instance] |= has_code[instance];
        }
    }
    let mut numbers = index_vec![None; source.instances.len()];
    numbers[Instance::OWN] = Some(Instance::OWN);
    for (instance, mut data) in source.instances.clone().into_iter_enumerated() {
        if has_code[instance]
            && let Some(caller) = data.call.as_mut().and_then(|call| call.scope.as_mut())
        {
            caller.instance = numbers[caller.instance].expect("a caller comes first");
            numbers[instance] = Some(kept.push(data));
        }
    }
    numbers
}

/// Tells whether the record stays.
fn translate(
    record: &mut Record,
    instances: &IndexVec<Instance, Option<Instance>>,
    renumber: impl Fn(Operand) -> Operand,
) -> bool {
    let mut has_operands = true;
    record.for_each_operand_mut(|operand| {
        *operand = renumber(*operand);
        has_operands &= *operand != Operand::Undefined;
    });
    match record {
        Record::LostStore(_) if !has_operands => return false,
        Record::Bind(binding) => {
            if let Value::AddressOf(target, _) = binding.value {
                has_operands = instances[target.instance].is_some();
            }
            if !has_operands {
                binding.value = Value::Unknown;
            }
        }
        _ => {}
    }
    let mut is_visible = true;
    record.for_each_instance_mut(|instance| match instances[*instance] {
        Some(new) => *instance = new,
        None => is_visible = false,
    });
    is_visible
}

/// Adds a record, in place of a binding of the same piece shortly before it that no statement could show.
#[inline]
fn add_to_run(run: &mut Vec<Record>, record: Record) {
    if let Record::Bind(new) = &record {
        for index in (0..run.len()).rev().take(NEARBY) {
            let Record::Bind(old) = &run[index] else {
                break;
            };
            if old.piece == new.piece {
                run.remove(index);
                break;
            }
        }
    }
    run.push(record);
}

/// Keeps the last statement, and on each side of it the last binding of each piece.
fn thin(run: &mut Vec<Record>) {
    let mut bound_later = FxHashSet::default();
    let mut lost_later = FxHashSet::default();
    let mut labels = FxHashSet::default();
    let mut has_statement = false;
    run.reverse();
    run.retain(|record| match record {
        Record::Statement(_) if has_statement => false,
        Record::Statement(_) => {
            has_statement = true;
            bound_later.clear();
            lost_later.clear();
            true
        }
        Record::Label(instance, label) => labels.insert((*instance, *label)),
        Record::Bind(binding) => bound_later.insert(binding.piece),
        Record::LostStore(store) => lost_later.insert((store.base, store.bytes.clone())),
    });
    run.reverse();
}
