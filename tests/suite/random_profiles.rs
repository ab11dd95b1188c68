//! Random C must behave the same with any profile: its own, another program's, or one that is cut short or scrambled.

use crate::programs::machine;
use crate::random_c::{agree_in_usual_mode, program_in_usual_mode};
use crate::support::{self, LIMPIDE};
use libtest_mimic::Trial;
use std::fs;

/// The tag of a record of the counters on arcs.
const ARC_COUNTERS: [u8; 4] = 0x01a1_0000u32.to_le_bytes();

/// Keeps the file well formed, so that the passes get to see the nonsense.
fn scramble_counters(profile: &[u8], rng: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = profile.to_vec();
    for start in (0..bytes.len() - 8).step_by(4) {
        let length = i32::from_le_bytes(profile[start + 4..start + 8].try_into().unwrap());
        if profile[start..start + 4] != ARC_COUNTERS || length <= 0 {
            continue;
        }
        for counter in bytes[start + 8..][..length as usize].chunks_exact_mut(8) {
            let count = [0, 1, rng.u64(..100), rng.u64(..1 << 24), rng.u64(..)][rng.usize(..5)];
            counter.copy_from_slice(&count.to_le_bytes());
        }
    }
    bytes
}

fn scramble_bytes(profile: &[u8], rng: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = profile.to_vec();
    for _ in 0..4 {
        bytes[rng.usize(..profile.len())] = rng.u8(..);
    }
    bytes
}

fn check(seed: u64) -> Result<(), String> {
    let wanted = machine(["x86_64", "aarch64"][seed as usize % 2]);
    let target = if wanted.obstacle().is_none() {
        wanted
    } else {
        machine(std::env::consts::ARCH)
    };
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("random.c");
    let run = |flags: &[&str]| {
        let common = ["run", target.flag, "-fverify", "random.c", "-lm"];
        support::run(folder.path(), LIMPIDE, &[&common, flags].concat(), "")
    };
    let train = |seed| {
        fs::write(&source, program_in_usual_mode(seed)).unwrap();
        let outcome = run(&["-w", "-O2", "-fprofile-generate=counts"]);
        let pattern = folder.path().join("counts/**/*.gcda");
        let written = glob::glob(pattern.to_str().unwrap()).unwrap().next();
        let path = written.expect("training writes a profile").unwrap();
        let profile = fs::read(&path).unwrap();
        fs::remove_file(path).unwrap();
        (outcome, profile)
    };
    let (_, stale) = train(seed + 1);
    let (trained, own) = train(seed);

    let before = run(&["-w", "--interpret", "-O2", "-fpasses="]);
    let mut rng = fastrand::Rng::with_seed(seed);
    let level = ["-O2", "-O3", "-O1", "-O2"][seed as usize / 2 % 4];
    let mut outcomes = vec![trained];
    let mut try_profile = |profile: &[u8], warnings: &str| {
        fs::write(folder.path().join("chosen.gcda"), profile).unwrap();
        outcomes.push(run(&[level, warnings, "-fprofile-use=chosen.gcda"]));
    };
    try_profile(&own, "-Werror=coverage-mismatch");
    try_profile(&stale, "-w");
    try_profile(&own[..rng.usize(..own.len())], "-w");
    try_profile(&scramble_bytes(&own, &mut rng), "-w");
    try_profile(&scramble_counters(&own, &mut rng), "-w");

    let result = outcomes.iter().try_for_each(|after| {
        after.expect(
            agree_in_usual_mode(&before, after),
            format_args!("the output\n{}", before.stdout),
        )
    });
    result.inspect_err(|_| drop(folder.keep()))
}

pub fn trials() -> Vec<Trial> {
    let trial = |seed| Trial::test(format!("random-profiles/{seed}"), move || Ok(check(seed)?));
    (0..crate::random_c::seed_count(2)).map(trial).collect()
}
