//! Vectors of 32 bytes in calls. Each is a pair of SSE registers, which become one AVX register
//! only while control passes from one function to another.
//!
//! `vzeroupper` follows each such passage, since SSE instructions are slow while upper halves are
//! in use.

use super::Emit;
use crate::convention::ArgPlace;
use crate::reg::{Reg, RegClass};
use crate::x86_64::inst::Inst;
use crate::x86_64::regs::SYSTEM_V;
use crate::x86_64::row::RowInst;
use limpide_ir::x86::{Instruction, Opcode};
use limpide_ir::{Arg, Function, PassMode, Type};

/// The register of each argument that has two halves, and where its upper half is kept.
fn halves(arguments: impl Iterator<Item = (Type, PassMode)>) -> impl Iterator<Item = (Reg, Reg)> {
    let mut places = SYSTEM_V.assigner();
    let mut lower = None;
    arguments.filter_map(move |(ty, pass)| {
        let ArgPlace::Reg(reg) = places.assign(ty, pass) else {
            return None;
        };
        let previous = lower.replace(reg);
        if pass != PassMode::UpperHalf {
            return None;
        }
        Some((previous.expect("an upper half follows its lower half"), reg))
    })
}

#[inline]
fn has_parameter(func: &Function, pass: PassMode) -> bool {
    func.params.iter().any(|param| param.pass == pass)
}

fn result_halves() -> (Reg, Reg) {
    let results = SYSTEM_V.results[RegClass::Float as usize];
    (results[0], results[1])
}

#[inline]
pub fn join_arguments(out: &mut impl Emit, args: &[Arg]) {
    if args.iter().any(|arg| arg.pass == PassMode::UpperHalf) {
        let pairs = halves(args.iter().map(|arg| (arg.ty, arg.pass)));
        for (whole, upper) in pairs {
            out.emit(join_halves(whole, upper));
        }
    }
}

#[inline]
pub fn split_parameters(out: &mut impl Emit, func: &Function) {
    if has_parameter(func, PassMode::UpperHalf) {
        let pairs = halves(
            func.params
                .iter()
                .map(|param| (func.type_of(param.var), param.pass)),
        );
        for (whole, upper) in pairs {
            out.emit(split_halves(whole, upper));
        }
        out.emit(super::zero_upper_halves());
    }
}

#[inline]
pub fn join_results(out: &mut impl Emit, func: &Function) {
    if has_parameter(func, PassMode::JoinedResults) {
        let (whole, upper) = result_halves();
        out.emit(join_halves(whole, upper));
    }
}

/// Follows a call with these arguments.
#[inline]
pub fn split_results(out: &mut impl Emit, args: &[Arg]) {
    if args
        .iter()
        .any(|arg| matches!(arg.pass, PassMode::UpperHalf | PassMode::JoinedResults))
    {
        if args.iter().any(|arg| arg.pass == PassMode::JoinedResults) {
            let (whole, upper) = result_halves();
            out.emit(split_halves(whole, upper));
        }
        out.emit(super::zero_upper_halves());
    }
}

fn join_halves(whole: Reg, upper: Reg) -> Inst {
    let instruction = Instruction::from(Opcode::Vinsertf128).imm(1);
    Inst::Row(RowInst::two(instruction, whole, upper))
}

fn split_halves(whole: Reg, upper: Reg) -> Inst {
    let instruction = Instruction::from(Opcode::Vextractf128).imm(1);
    Inst::Row(RowInst::two(instruction, upper, whole))
}
