//! The reasons to leave a loop alone that need no analysis, which are most.

use super::{Refusal, rounding};
use crate::loops::detour::LoopBorder;
use limpide_analysis::induction::ExitTest;
use limpide_analysis::{Cfg, Loop, Loops};
use limpide_ir::{Cond, Effects, Function, Inst, Intrinsic, Test, UnaryOp};

const MAX_INSTRUCTIONS: usize = 320;
/// A set of blocks fits a word.
const MAX_BLOCKS: usize = 32;

pub const UNCOUNTED: Refusal = "the number of iterations is not known when it starts";
pub const HAS_VECTORS: Refusal = "it uses vectors already";
const TOO_LARGE: Refusal = "its body is too large";

pub fn check(func: &Function, cfg: &Cfg, loops: &Loops, id: Loop) -> Result<LoopBorder, Refusal> {
    let blocks = loops.blocks(id);
    if blocks.len() > MAX_BLOCKS {
        return Err(TOO_LARGE);
    }
    let code = blocks.iter().flat_map(|&block| func.insts(block));
    for (count, inst) in code.enumerate() {
        if count > MAX_INSTRUCTIONS {
            return Err(TOO_LARGE);
        }
        check_instruction(func, &func[inst])?;
    }
    if loops.exits(id, cfg).count() > 1 {
        return Err("it may end early, and vectors would then read too far");
    }
    if blocks[1..].iter().any(|&block| cfg.closes_cycle(block)) {
        return Err("it jumps backwards inside its body");
    }
    Ok(LoopBorder {
        preheader: loops.preheader(id, cfg).expect("each loop was given one"),
        header: blocks[0],
        exit: ExitTest::new(func, cfg, loops, id).ok_or(UNCOUNTED)?,
    })
}

fn check_instruction(func: &Function, inst: &Inst) -> Result<(), Refusal> {
    match inst {
        Inst::Call(_) => return Err("it calls a function"),
        _ if rounding::may_take_part(inst) && !func.settings.float.environment => return Ok(()),
        Inst::Load { access, .. } | Inst::Store { access, .. } => {
            if access.volatile {
                return Err("it has a volatile access");
            }
            if !access.ty.is_scalar() {
                return Err(HAS_VECTORS);
            }
        }
        Inst::Compare { test, .. } => check_comparison(func, test)?,
        Inst::Select(select) => check_comparison(func, &select.test)?,
        Inst::Branch { .. } if is_test_before_sqrt(func, inst) => {
            return Err("its `sqrt` may have to set `errno`, unless -fno-math-errno is given");
        }
        Inst::Branch { test, .. } => check_comparison(func, test)?,
        Inst::CopyMemory { .. } | Inst::FillMemory { .. } => {
            return Err("it copies or fills whole objects");
        }
        Inst::Intrinsic(call) if matches!(call.op, Intrinsic::MultiplyAdd(_)) => {}
        Inst::Intrinsic(call) if matches!(call.op, Intrinsic::Vector(..)) => {
            return Err(HAS_VECTORS);
        }
        Inst::Intrinsic(_) | Inst::Asm(_) => return Err("it has a builtin or assembly"),
        Inst::Switch(_) | Inst::IndirectJump(_) => return Err("it has a switch"),
        _ => {}
    }
    if inst
        .result()
        .is_some_and(|var| !func.type_of(var).is_scalar())
    {
        return Err(HAS_VECTORS);
    }
    if inst
        .effects(func.settings.float)
        .contains(Effects::MUST_RAISE)
    {
        return Err("the program watches its floating-point exceptions");
    }
    Ok(())
}

/// Whether a branch leads round a call to a square root of what it has tested.
fn is_test_before_sqrt(func: &Function, branch: &Inst) -> bool {
    let Inst::Branch {
        test, otherwise, ..
    } = *branch
    else {
        return false;
    };
    test.cond == Cond::FQuietLt
        && func.insts(otherwise).take(MAX_INSTRUCTIONS).any(|id| {
            matches!(func[id], Inst::Unary { op: UnaryOp::FSqrt, value, .. } if value == test.left)
        })
}

fn check_comparison(func: &Function, test: &Test) -> Result<(), Refusal> {
    let is_quiet = test.cond.plain() != test.cond;
    if is_quiet && func.settings.float.minds_exceptions() {
        return Err("it compares floats quietly, and vectors would raise an exception for a NaN");
    }
    Ok(())
}
