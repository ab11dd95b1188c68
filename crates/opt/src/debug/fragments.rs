//! Cuts the pieces of each variable until any two are equal or disjoint, so that a back end can follow each by itself.
//!
//! ```text
//! // s[0..8] = t1                  // s[0..4] = t1
//!                          →       // s[4..8] = t1 ushr 32
//! // s[4..8] = 5                   // s[4..8] = 5
//! ```
//!
//! Linear, since a variable has a limited number of pieces.

use super::expression::Expression;
use super::rewrite_records;
use limpide_ir::debug::{Binding, Piece, Record, Step, Value, VariableRef};
use limpide_ir::{BinaryOp, Function, InstId, Operand, Type, Var};
use rustc_hash::FxHashMap;

/// A variable with more is not worth its location list, and is left unknown.
const MAX_CUTS: usize = 64;

/// For each variable that is bound in parts, the sorted offsets at which one starts or ends.
type Cuts = FxHashMap<VariableRef, Vec<u32>>;

pub(super) fn make_disjoint(func: &mut Function) {
    let cuts = find_cuts(func);
    if cuts.is_empty() {
        return;
    }
    let needs_cutting = |record: &Record| {
        let Record::Bind(Binding { piece, .. }) = record else {
            return false;
        };
        let offsets = cuts.get(&piece.variable);
        offsets.is_some_and(|all| all.len() > MAX_CUTS || !within(all, *piece).is_empty())
    };
    let is_affected = |&id: &InstId| func.records_before(id).any(needs_cutting);
    let affected: Vec<InstId> = func.all_insts().filter(is_affected).collect();
    let vars = std::mem::take(&mut func.vars);
    for id in affected {
        rewrite_records(func, id, |record, out| match record {
            Record::Bind(binding) if needs_cutting(record) => {
                let offsets = &cuts[&binding.piece.variable];
                if offsets.len() <= MAX_CUTS {
                    cut(binding, offsets, |var| vars[var].ty, out);
                }
            }
            _ => out.push(record.clone()),
        });
    }
    func.vars = vars;
}

fn find_cuts(func: &Function) -> Cuts {
    let mut cuts = Cuts::default();
    for id in func.all_insts() {
        for record in func.records_before(id) {
            if let Record::Bind(Binding { piece, .. }) = record
                && !piece.is_whole
            {
                let offsets = cuts.entry(piece.variable).or_default();
                offsets.extend([piece.offset, piece.end()]);
            }
        }
    }
    for offsets in cuts.values_mut() {
        offsets.sort_unstable();
        offsets.dedup();
    }
    cuts
}

/// The offsets that lie strictly inside a piece.
fn within(offsets: &[u32], piece: Piece) -> &[u32] {
    let start = offsets.partition_point(|&offset| offset <= piece.offset);
    let end = offsets.partition_point(|&offset| offset < piece.end());
    &offsets[start..end.max(start)]
}

fn cut(binding: &Binding, offsets: &[u32], type_of: impl Fn(Var) -> Type, out: &mut Vec<Record>) {
    let whole = binding.piece;
    let ends = within(offsets, whole).iter().copied().chain([whole.end()]);
    let mut start = 0;
    for end in ends.map(|end| end - whole.offset) {
        let part = whole.part(start.into()..end.into());
        let part = part.expect("the cuts lie inside the piece");
        let value = value_from(binding, start, part.size, &type_of);
        out.push(Record::bind(part, value));
        start = end;
    }
}

/// The value of the `size` bytes of a binding's piece that come after the first `skipped`.
fn value_from(binding: &Binding, skipped: u32, size: u32, type_of: impl Fn(Var) -> Type) -> Value {
    let mut expression = Expression::default();
    match binding.value {
        Value::Unknown | Value::AddressOf(..) => return Value::Unknown,
        Value::Memory(base, offset) => return Value::Memory(base, offset + skipped as i32),
        _ if skipped == 0 => return binding.value.clone(),
        Value::Operand(Operand::Var(var)) if !type_of(var).is_int() => return Value::Unknown,
        Value::Operand(operand) => {
            let bits = operand.bits().map(|bits| Operand::Int(bits as i64));
            expression.push(Step::Push(bits.unwrap_or(operand)));
        }
        Value::Computed(ref steps) => {
            for &step in steps {
                expression.push(step);
            }
        }
    }
    let ty = if binding.piece.size > 4 {
        Type::I64
    } else {
        Type::I32
    };
    expression.push(Step::Push(Operand::Int(8 * i64::from(skipped))));
    expression.push(Step::Binary(BinaryOp::UShr, ty));
    expression.into_value(size)
}
