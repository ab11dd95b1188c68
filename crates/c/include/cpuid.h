#ifndef _CPUID_H_INCLUDED
#define _CPUID_H_INCLUDED
#ifndef __x86_64__
#error "<cpuid.h> is only for x86-64"
#endif

/* Leaf 1, ecx. */
#define bit_SSE3 (1U << 0)
#define bit_PCLMUL (1U << 1)
#define bit_SSSE3 (1U << 9)
#define bit_FMA (1U << 12)
#define bit_CMPXCHG16B (1U << 13)
#define bit_SSE4_1 (1U << 19)
#define bit_SSE4_2 (1U << 20)
#define bit_MOVBE (1U << 22)
#define bit_POPCNT (1U << 23)
#define bit_AES (1U << 25)
#define bit_XSAVE (1U << 26)
#define bit_OSXSAVE (1U << 27)
#define bit_AVX (1U << 28)
#define bit_F16C (1U << 29)
#define bit_RDRND (1U << 30)

/* Leaf 1, edx. */
#define bit_CMPXCHG8B (1U << 8)
#define bit_CMOV (1U << 15)
#define bit_MMX (1U << 23)
#define bit_FXSAVE (1U << 24)
#define bit_SSE (1U << 25)
#define bit_SSE2 (1U << 26)

/* Leaf 7, ebx. */
#define bit_FSGSBASE (1U << 0)
#define bit_BMI (1U << 3)
#define bit_HLE (1U << 4)
#define bit_AVX2 (1U << 5)
#define bit_BMI2 (1U << 8)
#define bit_RTM (1U << 11)
#define bit_AVX512F (1U << 16)
#define bit_AVX512DQ (1U << 17)
#define bit_RDSEED (1U << 18)
#define bit_ADX (1U << 19)
#define bit_AVX512IFMA (1U << 21)
#define bit_CLFLUSHOPT (1U << 23)
#define bit_CLWB (1U << 24)
#define bit_AVX512CD (1U << 28)
#define bit_SHA (1U << 29)
#define bit_AVX512BW (1U << 30)
#define bit_AVX512VL (1U << 31)

/* Leaf 7, ecx. */
#define bit_AVX512VBMI (1U << 1)
#define bit_AVX512VBMI2 (1U << 6)
#define bit_GFNI (1U << 8)
#define bit_VAES (1U << 9)
#define bit_VPCLMULQDQ (1U << 10)
#define bit_AVX512VNNI (1U << 11)
#define bit_AVX512BITALG (1U << 12)
#define bit_AVX512VPOPCNTDQ (1U << 14)

/* Leaf 0x80000001, ecx. */
#define bit_LAHF_LM (1U << 0)
#define bit_ABM (1U << 5)
#define bit_LZCNT (1U << 5)
#define bit_SSE4a (1U << 6)
#define bit_PRFCHW (1U << 8)
#define bit_XOP (1U << 11)
#define bit_FMA4 (1U << 16)

/* Leaf 0x80000001, edx. */
#define bit_LM (1U << 29)

/* Leaf 0: the vendor's name. */
#define signature_INTEL_ebx 0x756e6547
#define signature_INTEL_edx 0x49656e69
#define signature_INTEL_ecx 0x6c65746e
#define signature_AMD_ebx 0x68747541
#define signature_AMD_edx 0x69746e65
#define signature_AMD_ecx 0x444d4163

#define __cpuid_count(leaf, subleaf, a, b, c, d) \
    __asm__ __volatile__("cpuid" : "=a"(a), "=b"(b), "=c"(c), "=d"(d) : "0"(leaf), "2"(subleaf))
#define __cpuid(leaf, a, b, c, d) __cpuid_count(leaf, 0, a, b, c, d)

static __inline unsigned __get_cpuid_max(unsigned __range, unsigned *__signature) {
    unsigned __a, __b, __c, __d;
    __cpuid(__range, __a, __b, __c, __d);
    if (__signature) *__signature = __b;
    return __a;
}

static __inline int __get_cpuid_count(unsigned __leaf, unsigned __subleaf, unsigned *__a, unsigned *__b,
                                      unsigned *__c, unsigned *__d) {
    if (__get_cpuid_max(__leaf & 0x80000000U, 0) < __leaf) return 0;
    __cpuid_count(__leaf, __subleaf, *__a, *__b, *__c, *__d);
    return 1;
}

static __inline int __get_cpuid(unsigned __leaf, unsigned *__a, unsigned *__b, unsigned *__c, unsigned *__d) {
    return __get_cpuid_count(__leaf, 0, __a, __b, __c, __d);
}

static __inline void __cpuidex(int __registers[4], int __leaf, int __subleaf) {
    __cpuid_count(__leaf, __subleaf, __registers[0], __registers[1], __registers[2], __registers[3]);
}
#endif
