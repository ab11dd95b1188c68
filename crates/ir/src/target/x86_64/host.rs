//! The features of the processor that the compiler runs on, for `-march=native`.

#[cfg(target_arch = "x86_64")]
pub(super) fn detect_features() -> Vec<&'static str> {
    use std::arch::is_x86_feature_detected as has;
    let answers = [
        ("sse3", has!("sse3")),
        ("ssse3", has!("ssse3")),
        ("sse4.1", has!("sse4.1")),
        ("sse4.2", has!("sse4.2")),
        // Every processor with SSE4.1 has it.
        ("sahf", has!("sse4.1")),
        ("popcnt", has!("popcnt")),
        ("abm", has!("lzcnt")),
        ("bmi", has!("bmi1")),
        ("bmi2", has!("bmi2")),
        ("adx", has!("adx")),
        ("movbe", has!("movbe")),
        ("rdrnd", has!("rdrand")),
        ("rdseed", has!("rdseed")),
        ("xsave", has!("xsave")),
        ("aes", has!("aes")),
        ("pclmul", has!("pclmulqdq")),
        ("sha", has!("sha")),
        ("avx", has!("avx")),
        ("avx2", has!("avx2")),
        ("fma", has!("fma")),
        ("f16c", has!("f16c")),
        ("avx512f", has!("avx512f")),
        ("avx512vl", has!("avx512vl")),
        ("avx512bw", has!("avx512bw")),
        ("avx512dq", has!("avx512dq")),
        ("avx512cd", has!("avx512cd")),
        ("avx512vbmi", has!("avx512vbmi")),
        ("avx512vbmi2", has!("avx512vbmi2")),
        ("avx512ifma", has!("avx512ifma")),
        ("avx512vpopcntdq", has!("avx512vpopcntdq")),
        ("avx512vnni", has!("avx512vnni")),
        ("avx512bitalg", has!("avx512bitalg")),
        ("cx16", has!("cmpxchg16b")),
        ("sse4a", has!("sse4a")),
        ("gfni", has!("gfni")),
        ("vaes", has!("vaes")),
        ("vpclmulqdq", has!("vpclmulqdq")),
        ("avxvnni", has!("avxvnni")),
        ("xsavec", has!("xsavec")),
        ("xsaveopt", has!("xsaveopt")),
        ("xsaves", has!("xsaves")),
    ];

    let mut present = Vec::new();
    for (name, is_present) in answers {
        if is_present {
            present.push(name);
        }
    }
    present.extend(system_extensions());
    present
}

#[cfg(not(target_arch = "x86_64"))]
pub(super) fn detect_features() -> Vec<&'static str> {
    Vec::new()
}

/// Those that Rust's library does not detect, by their bits in the answers of `cpuid`.
#[cfg(target_arch = "x86_64")]
fn system_extensions() -> Vec<&'static str> {
    use std::arch::x86_64::{__cpuid, __cpuid_count};
    let mut present = Vec::new();
    let mut read = |word: u32, bits: &[(u32, &'static str)]| {
        for &(bit, name) in bits {
            if word >> bit & 1 != 0 {
                present.push(name);
            }
        }
    };
    let last_leaf = __cpuid(0).eax;
    if last_leaf >= 7 {
        let answer = __cpuid_count(7, 0);
        read(
            answer.ebx,
            &[(0, "fsgsbase"), (23, "clflushopt"), (24, "clwb")],
        );
        read(answer.ecx, &[(4, "pku"), (5, "waitpkg"), (22, "rdpid")]);
        read(
            answer.ecx,
            &[(25, "cldemote"), (27, "movdiri"), (28, "movdir64b")],
        );
        read(answer.edx, &[(14, "serialize"), (16, "tsxldtrk")]);
    }
    if last_leaf >= 0x14 {
        read(__cpuid_count(0x14, 0).ebx, &[(4, "ptwrite")]);
    }
    // Every 64-bit processor has these leaves.
    read(__cpuid(0x8000_0001).ecx, &[(8, "prfchw"), (29, "mwaitx")]);
    read(__cpuid(0x8000_0008).ebx, &[(0, "clzero"), (9, "wbnoinvd")]);
    present
}
