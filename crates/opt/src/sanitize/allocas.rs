//! Red zones around the room that `alloca` and variable-length arrays take.
//!
//! ```text
//! p = alloca(n)        →      room = alloca(32 + n rounded up to 32 + 32)
//!                             p = room + 32
//!                             __asan_alloca_poison(p, n)
//! ```
//!
//! Whatever gives the room back cleans its shadow first. Linear.

use super::inserter::{Inserter, WORD};
use super::runtime::Linkables;
use limpide_ir::{Access, BinaryOp, Function, Inst, InstId, Intrinsic, Operand};

/// The library poisons so much on each side, and needs the address to be a multiple of it.
const RED_ZONE: u32 = 32;

fn intrinsic_of(inst: &Inst) -> Option<Intrinsic> {
    match inst {
        Inst::Intrinsic(call) => Some(call.op),
        _ => None,
    }
}

pub fn are_present(func: &Function) -> bool {
    let is_alloca = |id| matches!(intrinsic_of(&func[id]), Some(Intrinsic::Alloca { .. }));
    func.all_insts().any(is_alloca)
}

/// `end` is the only return, if there is one.
pub fn protect(func: &mut Function, linkables: &mut Linkables, end: Option<InstId>) {
    let code: Vec<InstId> = func.all_insts().collect();
    for id in code {
        let Inst::Intrinsic(call) = &func[id] else {
            continue;
        };
        match (call.op, &call.args[..], call.dst) {
            (Intrinsic::Alloca { align }, &[size], Some(dst)) => {
                let value = allocate(&mut Inserter::before(func, id), linkables, size, align);
                func[id] = Inst::Copy { dst, value };
            }
            (Intrinsic::StackRestore, &[mark], _) => {
                clean_down_from(&mut Inserter::before(func, id), linkables, mark)
            }
            _ => {}
        }
    }
    let Some(end) = end else { return };
    // A slot outlasts a second return from `setjmp`.
    let first_mark = Operand::Slot(func.new_slot(WORD.bytes().into(), WORD.bytes(), None), 0);
    let first = func.first(func.entry()).expect("a block has a terminator");
    let mut code = Inserter::before(func, first);
    let mark = code.intrinsic(Intrinsic::StackSave, &[]);
    code.store(first_mark, 0, WORD, mark);
    let mut code = Inserter::before(func, end);
    let mark = code.load(first_mark.into(), Access::plain(WORD));
    clean_down_from(&mut code, linkables, mark);
}

fn allocate(code: &mut Inserter, linkables: &mut Linkables, size: Operand, align: u32) -> Operand {
    let align = align.max(RED_ZONE);
    let red_zone = i64::from(RED_ZONE);
    let padded = code.binary(BinaryOp::Add, size, Operand::Int(red_zone - 1));
    let rounded = code.binary(BinaryOp::And, padded, Operand::Int(-red_zone));
    let total = code.binary(
        BinaryOp::Add,
        rounded,
        Operand::Int(i64::from(align) + red_zone),
    );
    let room = code.intrinsic(Intrinsic::Alloca { align }, &[total]);
    let address = code.displaced(room, align.into());
    code.call(linkables.function("alloca_poison"), &[address, size]);
    address
}

/// Cleans the shadow of all room that was taken since the stack pointer was `mark`.
fn clean_down_from(code: &mut Inserter, linkables: &mut Linkables, mark: Operand) {
    // Room starts above the stack pointer by what calls need for their arguments. An empty one shows how much that is.
    let lowest = code.intrinsic(Intrinsic::Alloca { align: 16 }, &[Operand::Int(0)]);
    let now = code.intrinsic(Intrinsic::StackSave, &[]);
    let taken = code.binary(BinaryOp::Sub, mark, now);
    let highest = code.binary(BinaryOp::Add, lowest, taken);
    code.call(linkables.function("allocas_unpoison"), &[lowest, highest]);
}
