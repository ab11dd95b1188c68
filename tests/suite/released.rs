//! The text that version 0.1.0 printed still compiles, to the same behaviour.
//!
//! Each `tests/released/PROGRAM/TARGET-STAGE.tac` is that version's `show STAGE` of the folder's source, unedited.

use crate::case::Case;
use crate::programs::machine;
use crate::support::{self, LIMPIDE};
use libtest_mimic::{Completion, Trial};
use limpide_ir::Features;
use std::collections::HashSet;

/// Every word and sign that the version could print, with the words that dots join taken apart.
const VOCABULARY: &str = "
    target data function extern alias label in constructor destructor assembly slot size align section input halt
    i32 i64 f32 f64 v128 i8 i16 s8 u8 s16 u16 s32 u32 undef
    thread_local internal weak common inline_only protected hidden calls_setjmp forges_pointers no_overflow
    used read_only no_return returns_twice pure const malloc cold inline_hint always_inline never_inline library
    stack_protector writes_nothing realigns_stack retained stack_checked address_not_taken initial_thread_data
    !no_overflow !wraps !volatile !short !int !long !float !double !pointer !any !likely !unlikely !variadic !tail
    !by_value !result !x87_result !restrict !upper_half !joined_results
    load store memory copy fill phi goto if ifFalse else switch to return unreachable asm ?
    + - * / % udiv urem & | ^ << >> ushr rotl rotr mulhi umulhi neg clz ctz popcount bswap fabs fsqrt
    == != < <= > >= ult ule ugt uge unordered sext zext trunc itof utof ftoi ftou ftof bitcast
    builtin alloca stack_save stack_restore va_start frame_address return_address prefetch read write trap fence
    atomic_load atomic_store atomic_add atomic_exchange atomic_compare_exchange relaxed acquire release acq_rel seq_cst
    x87 x87_from x87_to is_constant object_size
    vector constant shuffle splat extract insert eq ne lt le gt ge not abs sqrt widen_low widen_high uwiden_low
    uwiden_high to_float to_double to_int round_to_int sign_mask shl shr add sub mul div and or xor and_not min max umin
    umax add_sat sub_sat uadd_sat usub_sat average narrow narrow_sat unarrow_sat dot_pairs mul_even sum_differences select";

/// Forms that no single word tells: variadic parameters, computed goto, `asm goto`, a distance between labels, a call
/// through a pointer, and a pointer on the right of a sum.
const FORMS: [&str; 6] = [", ...)", "goto *", ") goto 1 ->", " - @", "(*", " + &"];

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![Trial::test("released/::vocabulary", || {
        Ok(check_vocabulary()?)
    })];
    for case in printed_files() {
        trials.push(Trial::ignorable_test(case.name(), move || {
            let (target, _) = case
                .file_name()
                .split_once('-')
                .expect("the name starts with the target");
            if let Some(obstacle) = machine(target).obstacle() {
                return Ok(Completion::ignored_with(obstacle));
            }
            if case.text.contains("!upper_half") && !Features::of_host().has_avx() {
                return Ok(Completion::ignored_with("this processor lacks AVX"));
            }
            check_behaviour(&case, target)?;
            Ok(Completion::Completed)
        }));
    }
    trials
}

fn printed_files() -> Vec<Case> {
    Case::all_in("tests/released")
        .into_iter()
        .filter(|case| !case.file_name().starts_with("source."))
        .collect()
}

fn check_behaviour(case: &Case, target: &str) -> Result<(), String> {
    let expected = std::fs::read_to_string(case.folder().join("expected")).unwrap();
    let is_interpreted = target != "wasm32" && !case.text.contains("\nassembly ");
    let ways: &[&[&str]] = if is_interpreted {
        &[&[], &["--interpret"]]
    } else {
        &[&[]]
    };
    for way in ways {
        for level in ["-O0", "-O2"] {
            let arguments = [
                &[
                    "run",
                    machine(target).flag,
                    level,
                    "-fverify",
                    case.file_name(),
                ],
                *way,
            ]
            .concat();
            let outcome = support::run(case.folder(), LIMPIDE, &arguments, "");
            outcome.expect(
                outcome.status == 0 && outcome.stdout == expected,
                format_args!("the output\n{expected}"),
            )?;
        }
    }
    Ok(())
}

fn check_vocabulary() -> Result<(), String> {
    let text: String = printed_files().into_iter().map(|case| case.text).collect();
    let words: HashSet<&str> = text
        .split(|c: char| c.is_whitespace() || "().,".contains(c))
        .collect();
    let mut missing: Vec<_> = VOCABULARY
        .split_whitespace()
        .filter(|word| !words.contains(word))
        .collect();
    missing.extend(FORMS.into_iter().filter(|form| !text.contains(form)));
    if missing.is_empty() {
        Ok(())
    } else {
        Err(format!("no file holds {missing:?}"))
    }
}
