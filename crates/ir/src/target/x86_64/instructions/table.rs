//! x86-64's vector instructions, and the others that intrinsics stand for, in the [notation](super::notation) of this
//! table. A group starts with the features of its rows' legacy, VEX and EVEX forms, and with words that they share.

use super::notation::opcodes;

opcodes! {
    // Moves. Between registers, `Movaps` serves for every type.
    "sse2 avx avx512f" {
        Movaps = "Vx Wx", "0f 28 aligned";
        Movapd = "Vx Wx", "66 0f 28 ew aligned";
        Movdqa = "Vx Wx", "66 0f 6f evex:32 aligned";
        Movups = "Vx Wx", "0f 10 unaligned";
        Movupd = "Vx Wx", "66 0f 10 ew unaligned";
        Movdqu = "Vx Wx", "f3 0f 6f evex:32 unaligned";
        MovapsStore = "Mx Vx", "0f 29 aligned";
        MovapdStore = "Mx Vx", "66 0f 29 ew aligned";
        MovdqaStore = "Mx Vx", "66 0f 7f evex:32 aligned";
        MovupsStore = "Mx Vx", "0f 11 unaligned";
        MovupdStore = "Mx Vx", "66 0f 11 ew unaligned";
        MovdquStore = "Mx Vx", "f3 0f 7f evex:32 unaligned";
        Movss = "V128 M32", "f3 0f 10";
        Movsd = "V128 M64", "f2 0f 10 ew";
        MovssStore = "M32 V128", "f3 0f 11";
        MovsdStore = "M64 V128", "f2 0f 11 ew";
        MovssMerge = "V128 H128 U128", "f3 0f 10";
        MovsdMerge = "V128 H128 U128", "f2 0f 10 ew";
        MovssMergeStore = "U128 H128 V128", "f3 0f 11";
        MovsdMergeStore = "U128 H128 V128", "f2 0f 11 ew";
    }
    "sse2 avx avx512f", "unmasked" {
        Movq = "V128 W64", "f3 0f 7e ew";
        MovqStore = "M64 V128", "66 0f d6 ew";
        MovdFromInt = "V128 E32", "66 0f 6e";
        MovqFromInt = "V128 E64", "66 0f 6e w";
        MovdToInt = "E32 V128", "66 0f 7e";
        MovqToInt = "E64 V128", "66 0f 7e w";
        Movlps = "V128 H128 M64", "0f 12";
        Movhps = "V128 H128 M64", "0f 16";
        Movlpd = "V128 H128 M64", "66 0f 12 ew";
        Movhpd = "V128 H128 M64", "66 0f 16 ew";
        MovlpsStore = "M64 V128", "0f 13";
        MovhpsStore = "M64 V128", "0f 17";
        MovlpdStore = "M64 V128", "66 0f 13 ew";
        MovhpdStore = "M64 V128", "66 0f 17 ew";
        Movhlps = "V128 H128 U128", "0f 12";
        Movlhps = "V128 H128 U128", "0f 16";
        Movntps = "Mx Vx", "0f 2b aligned";
        Movntpd = "Mx Vx", "66 0f 2b ew aligned";
        Movntdq = "Mx Vx", "66 0f e7 aligned";
    }
    "- - avx512f" {
        Vmovdqa64 = "Vx Wx", "66 0f 6f w aligned";
        Vmovdqu64 = "Vx Wx", "f3 0f 6f w";
        Vmovdqa64Store = "Mx Vx", "66 0f 7f w aligned";
        Vmovdqu64Store = "Mx Vx", "f3 0f 7f w";
    }
    "- - avx512bw" {
        Vmovdqu8 = "Vx Wx", "f2 0f 6f i8";
        Vmovdqu16 = "Vx Wx", "f2 0f 6f w i16";
        Vmovdqu8Store = "Mx Vx", "f2 0f 7f i8";
        Vmovdqu16Store = "Mx Vx", "f2 0f 7f w i16";
    }
    "sse3 avx -" {
        Lddqu = "Vx Mx", "f2 0f f0 unaligned";
    }
    "sse4.1 avx/avx2 avx512f" {
        Movntdqa = "Vx Mx", "66 0f38 2a aligned unmasked";
    }
    "sse4a - -" {
        Movntss = "M32 V128", "f3 0f 2b";
        Movntsd = "M64 V128", "f2 0f 2b";
    }

    // Moves of some lanes only.
    "sse2 avx -" {
        Maskmovdqu = "<V128 U128 rdi", "66 0f f7 system";
    }
    "- avx -" {
        Vmaskmovps = "Vx Hx Mx", "66 0f38 2c";
        Vmaskmovpd = "Vx Hx Mx", "66 0f38 2d";
        VmaskmovpsStore = "Mx Hx Vx", "66 0f38 2e";
        VmaskmovpdStore = "Mx Hx Vx", "66 0f38 2f";
    }
    "- avx2 -" {
        Vpmaskmovd = "Vx Hx Mx", "66 0f38 8c";
        Vpmaskmovq = "Vx Hx Mx", "66 0f38 8c w";
        VpmaskmovdStore = "Mx Hx Vx", "66 0f38 8e";
        VpmaskmovqStore = "Mx Hx Vx", "66 0f38 8e w";
    }
    "- - avx512f", "by_element" {
        Vexpandps = "Vx Wx", "66 0f38 88";
        Vexpandpd = "Vx Wx", "66 0f38 88 w";
        Vpexpandd = "Vx Wx", "66 0f38 89";
        Vpexpandq = "Vx Wx", "66 0f38 89 w";
        Vcompressps = "Wx Vx", "66 0f38 8a";
        Vcompresspd = "Wx Vx", "66 0f38 8a w";
        Vpcompressd = "Wx Vx", "66 0f38 8b";
        Vpcompressq = "Wx Vx", "66 0f38 8b w";
    }
    "- - avx512vbmi2", "by_element" {
        Vpexpandb = "Vx Wx", "66 0f38 62 i8";
        Vpexpandw = "Vx Wx", "66 0f38 62 w i16";
        Vpcompressb = "Wx Vx", "66 0f38 63 i8";
        Vpcompressw = "Wx Vx", "66 0f38 63 w i16";
    }

    // Gathers and scatters. They clear their mask.
    "- avx2 -" {
        Vpgatherdd = "+Vx Xx +Hx", "66 0f38 90";
        Vpgatherdq = "+Vx Xx/2 +Hx", "66 0f38 90 w";
        Vpgatherqd = "+Vx/2 Xx +Hx/2", "66 0f38 91";
        Vpgatherqq = "+Vx Xx +Hx", "66 0f38 91 w";
        Vgatherdps = "+Vx Xx +Hx", "66 0f38 92";
        Vgatherdpd = "+Vx Xx/2 +Hx", "66 0f38 92 w";
        Vgatherqps = "+Vx/2 Xx +Hx/2", "66 0f38 93";
        Vgatherqpd = "+Vx Xx +Hx", "66 0f38 93 w";
    }
    "- - avx512f", "by_element" {
        VpgatherddK = "+Vx Xx", "66 0f38 90";
        VpgatherdqK = "+Vx Xx/2", "66 0f38 90 w";
        VpgatherqdK = "+Vx/2 Xx", "66 0f38 91";
        VpgatherqqK = "+Vx Xx", "66 0f38 91 w";
        VgatherdpsK = "+Vx Xx", "66 0f38 92";
        VgatherdpdK = "+Vx Xx/2", "66 0f38 92 w";
        VgatherqpsK = "+Vx/2 Xx", "66 0f38 93";
        VgatherqpdK = "+Vx Xx", "66 0f38 93 w";
        Vpscatterdd = "Xx Vx", "66 0f38 a0";
        Vpscatterdq = "Xx/2 Vx", "66 0f38 a0 w";
        Vpscatterqd = "Xx Vx/2", "66 0f38 a1";
        Vpscatterqq = "Xx Vx", "66 0f38 a1 w";
        Vscatterdps = "Xx Vx", "66 0f38 a2";
        Vscatterdpd = "Xx/2 Vx", "66 0f38 a2 w";
        Vscatterqps = "Xx Vx/2", "66 0f38 a3";
        Vscatterqpd = "Xx Vx", "66 0f38 a3 w";
    }

    // Broadcasts.
    "- avx avx512f" {
        VbroadcastssLoad = "Vx M32", "66 0f38 18";
        VbroadcastsdLoad = "Vx M64", "66 0f38 19 ew from256";
        Vbroadcastf128 = "Vx M128", "66 0f38 1a evex:32x4 from256";
    }
    "- avx2 avx512f" {
        Vbroadcastss = "Vx W32", "66 0f38 18";
        Vbroadcastsd = "Vx W64", "66 0f38 19 ew from256";
        Vpbroadcastd = "Vx W32", "66 0f38 58";
        Vpbroadcastq = "Vx W64", "66 0f38 59 ew";
        Vbroadcasti128 = "Vx M128", "66 0f38 5a evex:32x4 from256";
    }
    "- avx2 avx512bw" {
        Vpbroadcastb = "Vx W8", "66 0f38 78 i8";
        Vpbroadcastw = "Vx W16", "66 0f38 79 i16";
    }
    "- - avx512bw" {
        VpbroadcastbFromInt = "Vx R32", "66 0f38 7a i8";
        VpbroadcastwFromInt = "Vx R32", "66 0f38 7b i16";
    }
    "- - avx512f" {
        VpbroadcastdFromInt = "Vx R32", "66 0f38 7c";
        VpbroadcastqFromInt = "Vx R64", "66 0f38 7c w";
        Vbroadcastf64x4 = "Vx M256", "66 0f38 1b w from512";
        Vbroadcasti64x4 = "Vx M256", "66 0f38 5b w from512";
    }
    "- - avx512dq" {
        Vbroadcastf32x2 = "Vx W64", "66 0f38 19 from256";
        Vbroadcasti32x2 = "Vx W64", "66 0f38 59";
        Vbroadcastf64x2 = "Vx M128", "66 0f38 1a w from256";
        Vbroadcasti64x2 = "Vx M128", "66 0f38 5a w from256";
        Vbroadcastf32x8 = "Vx M256", "66 0f38 1b from512";
        Vbroadcasti32x8 = "Vx M256", "66 0f38 5b from512";
    }
    "sse3 avx avx512f" {
        Movsldup = "Vx Wx", "f3 0f 12";
        Movshdup = "Vx Wx", "f3 0f 16";
        Movddup = "Vx Wx/dup", "f2 0f 12 ew";
    }

    // Inserting and extracting.
    "sse2 avx avx512bw", "unmasked" {
        Pinsrw = "V128 H128 E16 ib", "66 0f c4";
        Pextrw = "G32 U128 ib", "66 0f c5";
    }
    "sse4.1 avx avx512bw", "unmasked" {
        Pinsrb = "V128 H128 E8 ib", "66 0f3a 20";
        Pextrb = "E8 V128 ib", "66 0f3a 14";
        PextrwStore = "M16 V128 ib", "66 0f3a 15";
    }
    "sse4.1 avx avx512dq", "unmasked" {
        Pinsrd = "V128 H128 E32 ib", "66 0f3a 22";
        Pinsrq = "V128 H128 E64 ib", "66 0f3a 22 w";
        Pextrd = "E32 V128 ib", "66 0f3a 16";
        Pextrq = "E64 V128 ib", "66 0f3a 16 w";
    }
    "sse4.1 avx avx512f", "unmasked" {
        // From a register, the immediate chooses the source's lane. From memory it does not, so that is another operation.
        Insertps = "V128 H128 U128 ib", "66 0f3a 21";
        InsertpsLoad = "V128 H128 M32 ib", "66 0f3a 21";
        Extractps = "E32 V128 ib", "66 0f3a 17";
    }
    "sse4a - -" {
        Extrq = "+V128 U128", "66 0f 79";
        Insertq = "+V128 U128", "f2 0f 79";
        ExtrqImm = "+U128 ib ib", "66 0f 78 /0";
        InsertqImm = "+V128 U128 ib ib", "f2 0f 78";
    }
    "- avx avx512f", "from256 evex:32x4" {
        Vinsertf128 = "Vx Hx W128 ib", "66 0f3a 18";
        Vextractf128 = "W128 Vx ib", "66 0f3a 19";
    }
    "- avx2 avx512f", "from256 evex:32x4" {
        Vinserti128 = "Vx Hx W128 ib", "66 0f3a 38";
        Vextracti128 = "W128 Vx ib", "66 0f3a 39";
    }
    "- - avx512f", "from512" {
        Vinsertf64x4 = "Vx Hx W256 ib", "66 0f3a 1a w";
        Vinserti64x4 = "Vx Hx W256 ib", "66 0f3a 3a w";
        Vextractf64x4 = "W256 Vx ib", "66 0f3a 1b w";
        Vextracti64x4 = "W256 Vx ib", "66 0f3a 3b w";
    }
    "- - avx512dq" {
        Vinsertf64x2 = "Vx Hx W128 ib", "66 0f3a 18 w from256";
        Vinserti64x2 = "Vx Hx W128 ib", "66 0f3a 38 w from256";
        Vextractf64x2 = "W128 Vx ib", "66 0f3a 19 w from256";
        Vextracti64x2 = "W128 Vx ib", "66 0f3a 39 w from256";
        Vinsertf32x8 = "Vx Hx W256 ib", "66 0f3a 1a from512";
        Vinserti32x8 = "Vx Hx W256 ib", "66 0f3a 3a from512";
        Vextractf32x8 = "W256 Vx ib", "66 0f3a 1b from512";
        Vextracti32x8 = "W256 Vx ib", "66 0f3a 3b from512";
    }
    "sse2 avx -" {
        Movmskps = "G32 Ux", "0f 50";
        Movmskpd = "G32 Ux", "66 0f 50";
    }
    "sse2 avx/avx2 -" {
        Pmovmskb = "G32 Ux", "66 0f d7";
    }

    // Shuffles.
    "sse2 avx avx512f" {
        Unpcklps = "Vx Hx Wxb", "0f 14";
        Unpcklpd = "Vx Hx Wxb", "66 0f 14 ew";
        Unpckhps = "Vx Hx Wxb", "0f 15";
        Unpckhpd = "Vx Hx Wxb", "66 0f 15 ew";
        Shufps = "Vx Hx Wxb ib", "0f c6";
        Shufpd = "Vx Hx Wxb ib", "66 0f c6 ew";
    }
    "sse2 avx/avx2 avx512f" {
        Punpckldq = "Vx Hx Wxb", "66 0f 62";
        Punpckhdq = "Vx Hx Wxb", "66 0f 6a";
        Punpcklqdq = "Vx Hx Wxb", "66 0f 6c ew";
        Punpckhqdq = "Vx Hx Wxb", "66 0f 6d ew";
        Pshufd = "Vx Wxb ib", "66 0f 70";
    }
    "sse2 avx/avx2 avx512bw" {
        Punpcklbw = "Vx Hx Wx", "66 0f 60 i8";
        Punpckhbw = "Vx Hx Wx", "66 0f 68 i8";
        Punpcklwd = "Vx Hx Wx", "66 0f 61 i16";
        Punpckhwd = "Vx Hx Wx", "66 0f 69 i16";
        Pshuflw = "Vx Wx ib", "f2 0f 70 i16";
        Pshufhw = "Vx Wx ib", "f3 0f 70 i16";
        PslldqImm = "Hx Wx ib", "66 0f 73 /7 unmasked";
        PsrldqImm = "Hx Wx ib", "66 0f 73 /3 unmasked";
    }
    "ssse3 avx/avx2 avx512bw", "i8" {
        Pshufb = "Vx Hx Wx", "66 0f38 00";
        Palignr = "Vx Hx Wx ib", "66 0f3a 0f";
    }
    "- avx avx512f" {
        Vpermilps = "Vx Hx Wxb", "66 0f38 0c";
        Vpermilpd = "Vx Hx Wxb", "66 0f38 0d ew";
        VpermilpsImm = "Vx Wxb ib", "66 0f3a 04";
        VpermilpdImm = "Vx Wxb ib", "66 0f3a 05 ew";
    }
    "- avx -" {
        Vperm2f128 = "Vx Hx Wx ib", "66 0f3a 06 from256";
    }
    "- avx2 -" {
        Vperm2i128 = "Vx Hx Wx ib", "66 0f3a 46 from256";
    }
    "- avx2 avx512f", "from256" {
        Vpermd = "Vx Hx Wxb", "66 0f38 36";
        Vpermps = "Vx Hx Wxb", "66 0f38 16";
        VpermqImm = "Vx Wxb ib", "66 0f3a 00 w";
        VpermpdImm = "Vx Wxb ib", "66 0f3a 01 w";
    }
    "- - avx512f" {
        Vpermq = "Vx Hx Wxb", "66 0f38 36 w from256";
        Vpermpd = "Vx Hx Wxb", "66 0f38 16 w from256";
        Vshuff32x4 = "Vx Hx Wxb ib", "66 0f3a 23 from256";
        Vshuff64x2 = "Vx Hx Wxb ib", "66 0f3a 23 w from256";
        Vshufi32x4 = "Vx Hx Wxb ib", "66 0f3a 43 from256";
        Vshufi64x2 = "Vx Hx Wxb ib", "66 0f3a 43 w from256";
        Valignd = "Vx Hx Wxb ib", "66 0f3a 03";
        Valignq = "Vx Hx Wxb ib", "66 0f3a 03 w";
        Vpermi2d = "+Vx Hx Wxb", "66 0f38 76 two_tables";
        Vpermt2d = "+Vx Hx Wxb", "66 0f38 7e two_tables";
        Vpermi2q = "+Vx Hx Wxb", "66 0f38 76 w two_tables";
        Vpermt2q = "+Vx Hx Wxb", "66 0f38 7e w two_tables";
        Vpermi2ps = "+Vx Hx Wxb", "66 0f38 77 two_tables";
        Vpermt2ps = "+Vx Hx Wxb", "66 0f38 7f two_tables";
        Vpermi2pd = "+Vx Hx Wxb", "66 0f38 77 w two_tables";
        Vpermt2pd = "+Vx Hx Wxb", "66 0f38 7f w two_tables";
    }
    "- - avx512bw", "i16" {
        Vpermw = "Vx Hx Wx", "66 0f38 8d w";
        Vpermi2w = "+Vx Hx Wx", "66 0f38 75 w two_tables";
        Vpermt2w = "+Vx Hx Wx", "66 0f38 7d w two_tables";
    }
    "- - avx512vbmi", "i8" {
        Vpermb = "Vx Hx Wx", "66 0f38 8d";
        Vpermi2b = "+Vx Hx Wx", "66 0f38 75 two_tables";
        Vpermt2b = "+Vx Hx Wx", "66 0f38 7d two_tables";
        Vpmultishiftqb = "Vx Hx Wxb", "66 0f38 83 w";
    }

    // Blends.
    "sse4.1 avx -" {
        Blendps = "Vx Hx Wx ib", "66 0f3a 0c";
        Blendpd = "Vx Hx Wx ib", "66 0f3a 0d";
        Blendvps = "Vx Hx Wx Lx", "66 0f38 14 vex:4a";
        Blendvpd = "Vx Hx Wx Lx", "66 0f38 15 vex:4b";
    }
    "sse4.1 avx/avx2 -" {
        Pblendw = "Vx Hx Wx ib", "66 0f3a 0e";
        Pblendvb = "Vx Hx Wx Lx", "66 0f38 10 vex:4c";
    }
    "- avx2 -" {
        Vpblendd = "Vx Hx Wx ib", "66 0f3a 02";
    }
    "- - avx512f", "blends" {
        Vpblendmd = "Vx Hx Wxb", "66 0f38 64";
        Vpblendmq = "Vx Hx Wxb", "66 0f38 64 w";
        Vblendmps = "Vx Hx Wxb", "66 0f38 65";
        Vblendmpd = "Vx Hx Wxb", "66 0f38 65 w";
    }
    "- - avx512bw", "blends" {
        Vpblendmb = "Vx Hx Wx", "66 0f38 66 i8";
        Vpblendmw = "Vx Hx Wx", "66 0f38 66 w i16";
    }

    // Float arithmetic.
    "sse2 avx avx512f" {
        Addps = "Vx Hx Wxb", "0f 58 er commutes";
        Addpd = "Vx Hx Wxb", "66 0f 58 ew er commutes";
        Addss = "V128 H128 W32", "f3 0f 58 er";
        Addsd = "V128 H128 W64", "f2 0f 58 ew er";
        Mulps = "Vx Hx Wxb", "0f 59 er commutes";
        Mulpd = "Vx Hx Wxb", "66 0f 59 ew er commutes";
        Mulss = "V128 H128 W32", "f3 0f 59 er";
        Mulsd = "V128 H128 W64", "f2 0f 59 ew er";
        Subps = "Vx Hx Wxb", "0f 5c er";
        Subpd = "Vx Hx Wxb", "66 0f 5c ew er";
        Subss = "V128 H128 W32", "f3 0f 5c er";
        Subsd = "V128 H128 W64", "f2 0f 5c ew er";
        Divps = "Vx Hx Wxb", "0f 5e er";
        Divpd = "Vx Hx Wxb", "66 0f 5e ew er";
        Divss = "V128 H128 W32", "f3 0f 5e er";
        Divsd = "V128 H128 W64", "f2 0f 5e ew er";
        Minps = "Vx Hx Wxb", "0f 5d sae";
        Minpd = "Vx Hx Wxb", "66 0f 5d ew sae";
        Minss = "V128 H128 W32", "f3 0f 5d sae";
        Minsd = "V128 H128 W64", "f2 0f 5d ew sae";
        Maxps = "Vx Hx Wxb", "0f 5f sae";
        Maxpd = "Vx Hx Wxb", "66 0f 5f ew sae";
        Maxss = "V128 H128 W32", "f3 0f 5f sae";
        Maxsd = "V128 H128 W64", "f2 0f 5f ew sae";
        Sqrtps = "Vx Wxb", "0f 51 er";
        Sqrtpd = "Vx Wxb", "66 0f 51 ew er";
        Sqrtss = "V128 H128 W32", "f3 0f 51 er merges";
        Sqrtsd = "V128 H128 W64", "f2 0f 51 ew er merges";
    }
    "sse2 avx -" {
        Rsqrtps = "Vx Wx", "0f 52";
        Rsqrtss = "V128 H128 W32", "f3 0f 52 merges";
        Rcpps = "Vx Wx", "0f 53";
        Rcpss = "V128 H128 W32", "f3 0f 53 merges";
    }
    "sse3 avx -", "raises rounds" {
        Haddps = "Vx Hx Wx", "f2 0f 7c";
        Haddpd = "Vx Hx Wx", "66 0f 7c";
        Hsubps = "Vx Hx Wx", "f2 0f 7d";
        Hsubpd = "Vx Hx Wx", "66 0f 7d";
        Addsubps = "Vx Hx Wx", "f2 0f d0";
        Addsubpd = "Vx Hx Wx", "66 0f d0";
    }
    "sse4.1 avx -", "raises rounds" {
        Roundps = "Vx Wx ib", "66 0f3a 08";
        Roundpd = "Vx Wx ib", "66 0f3a 09";
        Roundss = "V128 H128 W32 ib", "66 0f3a 0a merges";
        Roundsd = "V128 H128 W64 ib", "66 0f3a 0b merges";
        Dpps = "Vx Hx Wx ib", "66 0f3a 40";
        Dppd = "V128 H128 W128 ib", "66 0f3a 41";
    }
    "- - avx512f" {
        Vrndscaleps = "Vx Wxb ib", "66 0f3a 08 sae rounds";
        Vrndscalepd = "Vx Wxb ib", "66 0f3a 09 w sae rounds";
        Vrndscaless = "V128 H128 W32 ib", "66 0f3a 0a sae rounds merges";
        Vrndscalesd = "V128 H128 W64 ib", "66 0f3a 0b w sae rounds merges";
        Vrcp14ps = "Vx Wxb", "66 0f38 4c";
        Vrcp14pd = "Vx Wxb", "66 0f38 4c w";
        Vrcp14ss = "V128 H128 W32", "66 0f38 4d merges";
        Vrcp14sd = "V128 H128 W64", "66 0f38 4d w merges";
        Vrsqrt14ps = "Vx Wxb", "66 0f38 4e";
        Vrsqrt14pd = "Vx Wxb", "66 0f38 4e w";
        Vrsqrt14ss = "V128 H128 W32", "66 0f38 4f merges";
        Vrsqrt14sd = "V128 H128 W64", "66 0f38 4f w merges";
        Vgetexpps = "Vx Wxb", "66 0f38 42 sae";
        Vgetexppd = "Vx Wxb", "66 0f38 42 w sae";
        Vgetexpss = "V128 H128 W32", "66 0f38 43 sae merges";
        Vgetexpsd = "V128 H128 W64", "66 0f38 43 w sae merges";
        Vgetmantps = "Vx Wxb ib", "66 0f3a 26 sae";
        Vgetmantpd = "Vx Wxb ib", "66 0f3a 26 w sae";
        Vgetmantss = "V128 H128 W32 ib", "66 0f3a 27 sae merges";
        Vgetmantsd = "V128 H128 W64 ib", "66 0f3a 27 w sae merges";
        Vscalefps = "Vx Hx Wxb", "66 0f38 2c er";
        Vscalefpd = "Vx Hx Wxb", "66 0f38 2c w er";
        Vscalefss = "V128 H128 W32", "66 0f38 2d er";
        Vscalefsd = "V128 H128 W64", "66 0f38 2d w er";
        Vfixupimmps = "+Vx Hx Wxb ib", "66 0f3a 54 sae";
        Vfixupimmpd = "+Vx Hx Wxb ib", "66 0f3a 54 w sae";
        Vfixupimmss = "+V128 H128 W32 ib", "66 0f3a 55 sae";
        Vfixupimmsd = "+V128 H128 W64 ib", "66 0f3a 55 w sae";
    }
    "- - avx512dq" {
        Vrangeps = "Vx Hx Wxb ib", "66 0f3a 50 sae";
        Vrangepd = "Vx Hx Wxb ib", "66 0f3a 50 w sae";
        Vrangess = "V128 H128 W32 ib", "66 0f3a 51 sae";
        Vrangesd = "V128 H128 W64 ib", "66 0f3a 51 w sae";
        Vreduceps = "Vx Wxb ib", "66 0f3a 56 sae rounds";
        Vreducepd = "Vx Wxb ib", "66 0f3a 56 w sae rounds";
        Vreducess = "V128 H128 W32 ib", "66 0f3a 57 sae rounds merges";
        Vreducesd = "V128 H128 W64 ib", "66 0f3a 57 w sae rounds merges";
    }

    // Fused multiply-add. The digits say which operands are multiplied, and which is added. See `Opcode::fused_orders`.
    "- fma avx512f", "er fused" {
        Vfmaddsub132ps = "+Vx Hx Wxb", "66 0f38 96";
        Vfmaddsub213ps = "+Vx Hx Wxb", "66 0f38 a6";
        Vfmaddsub231ps = "+Vx Hx Wxb", "66 0f38 b6";
        Vfmaddsub132pd = "+Vx Hx Wxb", "66 0f38 96 w";
        Vfmaddsub213pd = "+Vx Hx Wxb", "66 0f38 a6 w";
        Vfmaddsub231pd = "+Vx Hx Wxb", "66 0f38 b6 w";
        Vfmsubadd132ps = "+Vx Hx Wxb", "66 0f38 97";
        Vfmsubadd213ps = "+Vx Hx Wxb", "66 0f38 a7";
        Vfmsubadd231ps = "+Vx Hx Wxb", "66 0f38 b7";
        Vfmsubadd132pd = "+Vx Hx Wxb", "66 0f38 97 w";
        Vfmsubadd213pd = "+Vx Hx Wxb", "66 0f38 a7 w";
        Vfmsubadd231pd = "+Vx Hx Wxb", "66 0f38 b7 w";
        Vfmadd132ps = "+Vx Hx Wxb", "66 0f38 98";
        Vfmadd213ps = "+Vx Hx Wxb", "66 0f38 a8";
        Vfmadd231ps = "+Vx Hx Wxb", "66 0f38 b8";
        Vfmadd132pd = "+Vx Hx Wxb", "66 0f38 98 w";
        Vfmadd213pd = "+Vx Hx Wxb", "66 0f38 a8 w";
        Vfmadd231pd = "+Vx Hx Wxb", "66 0f38 b8 w";
        Vfmadd132ss = "+V128 H128 W32", "66 0f38 99";
        Vfmadd213ss = "+V128 H128 W32", "66 0f38 a9";
        Vfmadd231ss = "+V128 H128 W32", "66 0f38 b9";
        Vfmadd132sd = "+V128 H128 W64", "66 0f38 99 w";
        Vfmadd213sd = "+V128 H128 W64", "66 0f38 a9 w";
        Vfmadd231sd = "+V128 H128 W64", "66 0f38 b9 w";
        Vfmsub132ps = "+Vx Hx Wxb", "66 0f38 9a";
        Vfmsub213ps = "+Vx Hx Wxb", "66 0f38 aa";
        Vfmsub231ps = "+Vx Hx Wxb", "66 0f38 ba";
        Vfmsub132pd = "+Vx Hx Wxb", "66 0f38 9a w";
        Vfmsub213pd = "+Vx Hx Wxb", "66 0f38 aa w";
        Vfmsub231pd = "+Vx Hx Wxb", "66 0f38 ba w";
        Vfmsub132ss = "+V128 H128 W32", "66 0f38 9b";
        Vfmsub213ss = "+V128 H128 W32", "66 0f38 ab";
        Vfmsub231ss = "+V128 H128 W32", "66 0f38 bb";
        Vfmsub132sd = "+V128 H128 W64", "66 0f38 9b w";
        Vfmsub213sd = "+V128 H128 W64", "66 0f38 ab w";
        Vfmsub231sd = "+V128 H128 W64", "66 0f38 bb w";
        Vfnmadd132ps = "+Vx Hx Wxb", "66 0f38 9c";
        Vfnmadd213ps = "+Vx Hx Wxb", "66 0f38 ac";
        Vfnmadd231ps = "+Vx Hx Wxb", "66 0f38 bc";
        Vfnmadd132pd = "+Vx Hx Wxb", "66 0f38 9c w";
        Vfnmadd213pd = "+Vx Hx Wxb", "66 0f38 ac w";
        Vfnmadd231pd = "+Vx Hx Wxb", "66 0f38 bc w";
        Vfnmadd132ss = "+V128 H128 W32", "66 0f38 9d";
        Vfnmadd213ss = "+V128 H128 W32", "66 0f38 ad";
        Vfnmadd231ss = "+V128 H128 W32", "66 0f38 bd";
        Vfnmadd132sd = "+V128 H128 W64", "66 0f38 9d w";
        Vfnmadd213sd = "+V128 H128 W64", "66 0f38 ad w";
        Vfnmadd231sd = "+V128 H128 W64", "66 0f38 bd w";
        Vfnmsub132ps = "+Vx Hx Wxb", "66 0f38 9e";
        Vfnmsub213ps = "+Vx Hx Wxb", "66 0f38 ae";
        Vfnmsub231ps = "+Vx Hx Wxb", "66 0f38 be";
        Vfnmsub132pd = "+Vx Hx Wxb", "66 0f38 9e w";
        Vfnmsub213pd = "+Vx Hx Wxb", "66 0f38 ae w";
        Vfnmsub231pd = "+Vx Hx Wxb", "66 0f38 be w";
        Vfnmsub132ss = "+V128 H128 W32", "66 0f38 9f";
        Vfnmsub213ss = "+V128 H128 W32", "66 0f38 af";
        Vfnmsub231ss = "+V128 H128 W32", "66 0f38 bf";
        Vfnmsub132sd = "+V128 H128 W64", "66 0f38 9f w";
        Vfnmsub213sd = "+V128 H128 W64", "66 0f38 af w";
        Vfnmsub231sd = "+V128 H128 W64", "66 0f38 bf w";
    }

    // Comparisons of floats.
    "sse2 avx -", "raises" {
        Cmpps = "Vx Hx Wx ib", "0f c2 predicate";
        Cmppd = "Vx Hx Wx ib", "66 0f c2 predicate";
        Cmpss = "V128 H128 W32 ib", "f3 0f c2 predicate";
        Cmpsd = "V128 H128 W64 ib", "f2 0f c2 predicate";
    }
    "- - avx512f", "sae" {
        CmppsK = "Kx Hx Wxb ib", "0f c2";
        CmppdK = "Kx Hx Wxb ib", "66 0f c2 w";
        CmpssK = "K8 H128 W32 ib", "f3 0f c2";
        CmpsdK = "K8 H128 W64 ib", "f2 0f c2 w";
    }
    "sse2 avx avx512f", "flags sae unmasked" {
        Ucomiss = "<V128 W32", "0f 2e";
        Ucomisd = "<V128 W64", "66 0f 2e ew";
        Comiss = "<V128 W32", "0f 2f";
        Comisd = "<V128 W64", "66 0f 2f ew";
    }
    "- - avx512dq" {
        Vfpclassps = "Kx Wxb ib", "66 0f3a 66 xyz";
        Vfpclasspd = "Kx Wxb ib", "66 0f3a 66 w xyz";
        Vfpclassss = "K8 W32 ib", "66 0f3a 67";
        Vfpclasssd = "K8 W64 ib", "66 0f3a 67 w";
    }

    // Conversions of floats.
    "sse2 avx avx512f" {
        Cvtps2pd = "Vx Wx/2b", "0f 5a sae";
        Cvtpd2ps = "Vx/2 Wxb", "66 0f 5a ew er xyz";
        Cvtss2sd = "V128 H128 W32", "f3 0f 5a sae merges";
        Cvtsd2ss = "V128 H128 W64", "f2 0f 5a ew er merges";
        Cvtdq2ps = "Vx Wxb", "0f 5b er";
        Cvtps2dq = "Vx Wxb", "66 0f 5b er";
        Cvttps2dq = "Vx Wxb", "f3 0f 5b sae";
        Cvtdq2pd = "Vx Wx/2b", "f3 0f e6";
        Cvtpd2dq = "Vx/2 Wxb", "f2 0f e6 ew er xyz";
        Cvttpd2dq = "Vx/2 Wxb", "66 0f e6 ew sae xyz";
    }
    "sse2 avx avx512f", "unmasked" {
        Cvtsi2ssl = "V128 H128 E32", "f3 0f 2a er merges";
        Cvtsi2ssq = "V128 H128 E64", "f3 0f 2a w er merges";
        Cvtsi2sdl = "V128 H128 E32", "f2 0f 2a merges";
        Cvtsi2sdq = "V128 H128 E64", "f2 0f 2a w er merges";
        Cvttss2sil = "G32 W32", "f3 0f 2c sae";
        Cvttss2siq = "G64 W32", "f3 0f 2c w sae";
        Cvttsd2sil = "G32 W64", "f2 0f 2c sae";
        Cvttsd2siq = "G64 W64", "f2 0f 2c w sae";
        Cvtss2sil = "G32 W32", "f3 0f 2d er";
        Cvtss2siq = "G64 W32", "f3 0f 2d w er";
        Cvtsd2sil = "G32 W64", "f2 0f 2d er";
        Cvtsd2siq = "G64 W64", "f2 0f 2d w er";
    }
    "- f16c avx512f", "sae" {
        Vcvtph2ps = "Vx Wx/2", "66 0f38 13";
        Vcvtps2ph = "Wx/2 Vx ib", "66 0f3a 1d rounds";
    }
    "- - avx512f" {
        Vcvttps2udq = "Vx Wxb", "0f 78 sae";
        Vcvttpd2udq = "Vx/2 Wxb", "0f 78 w sae xyz";
        Vcvtps2udq = "Vx Wxb", "0f 79 er";
        Vcvtpd2udq = "Vx/2 Wxb", "0f 79 w er xyz";
        Vcvtudq2ps = "Vx Wxb", "f2 0f 7a er";
        Vcvtudq2pd = "Vx Wx/2b", "f3 0f 7a";
    }
    "- - avx512f", "unmasked" {
        Vcvtusi2ssl = "V128 H128 E32", "f3 0f 7b er merges";
        Vcvtusi2ssq = "V128 H128 E64", "f3 0f 7b w er merges";
        Vcvtusi2sdl = "V128 H128 E32", "f2 0f 7b merges";
        Vcvtusi2sdq = "V128 H128 E64", "f2 0f 7b w er merges";
        Vcvttss2usil = "G32 W32", "f3 0f 78 sae bare";
        Vcvttss2usiq = "G64 W32", "f3 0f 78 w sae bare";
        Vcvttsd2usil = "G32 W64", "f2 0f 78 sae bare";
        Vcvttsd2usiq = "G64 W64", "f2 0f 78 w sae bare";
        Vcvtss2usil = "G32 W32", "f3 0f 79 er bare";
        Vcvtss2usiq = "G64 W32", "f3 0f 79 w er bare";
        Vcvtsd2usil = "G32 W64", "f2 0f 79 er bare";
        Vcvtsd2usiq = "G64 W64", "f2 0f 79 w er bare";
    }
    "- - avx512dq" {
        Vcvttps2uqq = "Vx Wx/2b", "66 0f 78 sae";
        Vcvttpd2uqq = "Vx Wxb", "66 0f 78 w sae";
        Vcvtps2uqq = "Vx Wx/2b", "66 0f 79 er";
        Vcvtpd2uqq = "Vx Wxb", "66 0f 79 w er";
        Vcvttps2qq = "Vx Wx/2b", "66 0f 7a sae";
        Vcvttpd2qq = "Vx Wxb", "66 0f 7a w sae";
        Vcvtps2qq = "Vx Wx/2b", "66 0f 7b er";
        Vcvtpd2qq = "Vx Wxb", "66 0f 7b w er";
        Vcvtqq2ps = "Vx/2 Wxb", "0f 5b w er xyz";
        Vcvtqq2pd = "Vx Wxb", "f3 0f e6 w er";
        Vcvtuqq2ps = "Vx/2 Wxb", "f2 0f 7a w er xyz";
        Vcvtuqq2pd = "Vx Wxb", "f3 0f 7a w er";
    }

    // Bitwise logic.
    "sse2 avx avx512dq" {
        Andps = "Vx Hx Wxb", "0f 54 commutes";
        Andpd = "Vx Hx Wxb", "66 0f 54 ew commutes";
        Andnps = "Vx Hx Wxb", "0f 55";
        Andnpd = "Vx Hx Wxb", "66 0f 55 ew";
        Orps = "Vx Hx Wxb", "0f 56 commutes";
        Orpd = "Vx Hx Wxb", "66 0f 56 ew commutes";
        Xorps = "Vx Hx Wxb", "0f 57 commutes";
        Xorpd = "Vx Hx Wxb", "66 0f 57 ew commutes";
    }
    "sse2 avx/avx2 avx512f", "evex:d" {
        Pand = "Vx Hx Wxb", "66 0f db commutes";
        Pandn = "Vx Hx Wxb", "66 0f df";
        Por = "Vx Hx Wxb", "66 0f eb commutes";
        Pxor = "Vx Hx Wxb", "66 0f ef commutes";
    }
    "- - avx512f" {
        Vpandq = "Vx Hx Wxb", "66 0f db w commutes";
        Vpandnq = "Vx Hx Wxb", "66 0f df w";
        Vporq = "Vx Hx Wxb", "66 0f eb w commutes";
        Vpxorq = "Vx Hx Wxb", "66 0f ef w commutes";
        Vpternlogd = "+Vx Hx Wxb ib", "66 0f3a 25";
        Vpternlogq = "+Vx Hx Wxb ib", "66 0f3a 25 w";
    }
    "sse4.1 avx -" {
        Ptest = "<Vx Wx", "66 0f38 17 flags";
    }
    "- avx -", "flags" {
        Vtestps = "<Vx Wx", "66 0f38 0e";
        Vtestpd = "<Vx Wx", "66 0f38 0f";
    }

    // Integer arithmetic.
    "sse2 avx/avx2 avx512bw", "i8" {
        Paddb = "Vx Hx Wx", "66 0f fc commutes";
        Paddsb = "Vx Hx Wx", "66 0f ec commutes";
        Paddusb = "Vx Hx Wx", "66 0f dc commutes";
        Psubb = "Vx Hx Wx", "66 0f f8";
        Psubsb = "Vx Hx Wx", "66 0f e8";
        Psubusb = "Vx Hx Wx", "66 0f d8";
        Pavgb = "Vx Hx Wx", "66 0f e0 commutes";
        Pminub = "Vx Hx Wx", "66 0f da commutes";
        Pmaxub = "Vx Hx Wx", "66 0f de commutes";
        Psadbw = "Vx Hx Wx", "66 0f f6 commutes unmasked";
    }
    "sse2 avx/avx2 avx512bw", "i16" {
        Paddw = "Vx Hx Wx", "66 0f fd commutes";
        Paddsw = "Vx Hx Wx", "66 0f ed commutes";
        Paddusw = "Vx Hx Wx", "66 0f dd commutes";
        Psubw = "Vx Hx Wx", "66 0f f9";
        Psubsw = "Vx Hx Wx", "66 0f e9";
        Psubusw = "Vx Hx Wx", "66 0f d9";
        Pavgw = "Vx Hx Wx", "66 0f e3 commutes";
        Pminsw = "Vx Hx Wx", "66 0f ea commutes";
        Pmaxsw = "Vx Hx Wx", "66 0f ee commutes";
        Pmullw = "Vx Hx Wx", "66 0f d5 commutes";
        Pmulhw = "Vx Hx Wx", "66 0f e5 commutes";
        Pmulhuw = "Vx Hx Wx", "66 0f e4 commutes";
    }
    "sse2 avx/avx2 avx512bw" {
        Pmaddwd = "Vx Hx Wx", "66 0f f5 commutes";
    }
    "sse2 avx/avx2 avx512f" {
        Paddd = "Vx Hx Wxb", "66 0f fe commutes";
        Paddq = "Vx Hx Wxb", "66 0f d4 ew commutes";
        Psubd = "Vx Hx Wxb", "66 0f fa";
        Psubq = "Vx Hx Wxb", "66 0f fb ew";
        Pmuludq = "Vx Hx Wxb", "66 0f f4 ew commutes";
    }
    "ssse3 avx/avx2 -" {
        Phaddw = "Vx Hx Wx", "66 0f38 01";
        Phaddd = "Vx Hx Wx", "66 0f38 02";
        Phaddsw = "Vx Hx Wx", "66 0f38 03";
        Phsubw = "Vx Hx Wx", "66 0f38 05";
        Phsubd = "Vx Hx Wx", "66 0f38 06";
        Phsubsw = "Vx Hx Wx", "66 0f38 07";
        Psignb = "Vx Hx Wx", "66 0f38 08";
        Psignw = "Vx Hx Wx", "66 0f38 09";
        Psignd = "Vx Hx Wx", "66 0f38 0a";
    }
    "ssse3 avx/avx2 avx512bw" {
        Pmaddubsw = "Vx Hx Wx", "66 0f38 04 i16";
        Pmulhrsw = "Vx Hx Wx", "66 0f38 0b i16 commutes";
        Pabsb = "Vx Wx", "66 0f38 1c i8";
        Pabsw = "Vx Wx", "66 0f38 1d i16";
    }
    "ssse3 avx/avx2 avx512f" {
        Pabsd = "Vx Wxb", "66 0f38 1e";
    }
    "sse4.1 avx/avx2 avx512bw", "commutes" {
        Pminsb = "Vx Hx Wx", "66 0f38 38 i8";
        Pmaxsb = "Vx Hx Wx", "66 0f38 3c i8";
        Pminuw = "Vx Hx Wx", "66 0f38 3a i16";
        Pmaxuw = "Vx Hx Wx", "66 0f38 3e i16";
    }
    "sse4.1 avx/avx2 avx512f", "commutes" {
        Pminsd = "Vx Hx Wxb", "66 0f38 39";
        Pmaxsd = "Vx Hx Wxb", "66 0f38 3d";
        Pminud = "Vx Hx Wxb", "66 0f38 3b";
        Pmaxud = "Vx Hx Wxb", "66 0f38 3f";
        Pmulld = "Vx Hx Wxb", "66 0f38 40";
        Pmuldq = "Vx Hx Wxb", "66 0f38 28 ew";
    }
    "sse4.1 avx/avx2 -" {
        Mpsadbw = "Vx Hx Wx ib", "66 0f3a 42";
    }
    "sse4.1 avx -" {
        Phminposuw = "V128 W128", "66 0f38 41";
    }
    "- - avx512f" {
        Vpminsq = "Vx Hx Wxb", "66 0f38 39 w commutes";
        Vpmaxsq = "Vx Hx Wxb", "66 0f38 3d w commutes";
        Vpminuq = "Vx Hx Wxb", "66 0f38 3b w commutes";
        Vpmaxuq = "Vx Hx Wxb", "66 0f38 3f w commutes";
        Vpabsq = "Vx Wxb", "66 0f38 1f w";
    }
    "- - avx512dq" {
        Vpmullq = "Vx Hx Wxb", "66 0f38 40 w commutes";
    }
    "- - avx512bw" {
        Vdbpsadbw = "Vx Hx Wx ib", "66 0f3a 42 i16";
    }
    "- avxvnni avx512vnni", "marked_vex" {
        Vpdpbusd = "+Vx Hx Wxb", "66 0f38 50";
        Vpdpbusds = "+Vx Hx Wxb", "66 0f38 51";
        Vpdpwssd = "+Vx Hx Wxb", "66 0f38 52 commutes";
        Vpdpwssds = "+Vx Hx Wxb", "66 0f38 53 commutes";
    }
    "- - avx512ifma", "commutes" {
        Vpmadd52luq = "+Vx Hx Wxb", "66 0f38 b4 w";
        Vpmadd52huq = "+Vx Hx Wxb", "66 0f38 b5 w";
    }

    // Counting bits.
    "- - avx512cd" {
        Vplzcntd = "Vx Wxb", "66 0f38 44";
        Vplzcntq = "Vx Wxb", "66 0f38 44 w";
        Vpconflictd = "Vx Wxb", "66 0f38 c4";
        Vpconflictq = "Vx Wxb", "66 0f38 c4 w";
    }
    "- - avx512bitalg" {
        Vpopcntb = "Vx Wx", "66 0f38 54 i8";
        Vpopcntw = "Vx Wx", "66 0f38 54 w i16";
        Vpshufbitqmb = "Kx Hx Wx", "66 0f38 8f i8";
    }
    "- - avx512vpopcntdq" {
        Vpopcntd = "Vx Wxb", "66 0f38 55";
        Vpopcntq = "Vx Wxb", "66 0f38 55 w";
    }

    // Shifts and rotations.
    "sse2 avx/avx2 avx512bw", "i16" {
        Psllw = "Vx Hx W128", "66 0f f1";
        Psrlw = "Vx Hx W128", "66 0f d1";
        Psraw = "Vx Hx W128", "66 0f e1";
        PsllwImm = "Hx Wx ib", "66 0f 71 /6";
        PsrlwImm = "Hx Wx ib", "66 0f 71 /2";
        PsrawImm = "Hx Wx ib", "66 0f 71 /4";
    }
    "sse2 avx/avx2 avx512f" {
        Pslld = "Vx Hx W128", "66 0f f2";
        Psrld = "Vx Hx W128", "66 0f d2";
        Psrad = "Vx Hx W128", "66 0f e2";
        Psllq = "Vx Hx W128", "66 0f f3 ew";
        Psrlq = "Vx Hx W128", "66 0f d3 ew";
        PslldImm = "Hx Wxb ib", "66 0f 72 /6";
        PsrldImm = "Hx Wxb ib", "66 0f 72 /2";
        PsradImm = "Hx Wxb ib", "66 0f 72 /4";
        PsllqImm = "Hx Wxb ib", "66 0f 73 /6 ew";
        PsrlqImm = "Hx Wxb ib", "66 0f 73 /2 ew";
    }
    "- avx2 avx512f" {
        Vpsllvd = "Vx Hx Wxb", "66 0f38 47";
        Vpsllvq = "Vx Hx Wxb", "66 0f38 47 w";
        Vpsrlvd = "Vx Hx Wxb", "66 0f38 45";
        Vpsrlvq = "Vx Hx Wxb", "66 0f38 45 w";
        Vpsravd = "Vx Hx Wxb", "66 0f38 46";
    }
    "- - avx512f" {
        Vpsraq = "Vx Hx W128", "66 0f e2 w";
        VpsraqImm = "Hx Wxb ib", "66 0f 72 /4 w";
        Vpsravq = "Vx Hx Wxb", "66 0f38 46 w";
        VprordImm = "Hx Wxb ib", "66 0f 72 /0";
        VprorqImm = "Hx Wxb ib", "66 0f 72 /0 w";
        VproldImm = "Hx Wxb ib", "66 0f 72 /1";
        VprolqImm = "Hx Wxb ib", "66 0f 72 /1 w";
        Vprorvd = "Vx Hx Wxb", "66 0f38 14";
        Vprorvq = "Vx Hx Wxb", "66 0f38 14 w";
        Vprolvd = "Vx Hx Wxb", "66 0f38 15";
        Vprolvq = "Vx Hx Wxb", "66 0f38 15 w";
    }
    "- - avx512bw", "i16" {
        Vpsrlvw = "Vx Hx Wx", "66 0f38 10 w";
        Vpsravw = "Vx Hx Wx", "66 0f38 11 w";
        Vpsllvw = "Vx Hx Wx", "66 0f38 12 w";
    }
    "- - avx512vbmi2" {
        Vpshldw = "Vx Hx Wx ib", "66 0f3a 70 w i16";
        Vpshldd = "Vx Hx Wxb ib", "66 0f3a 71";
        Vpshldq = "Vx Hx Wxb ib", "66 0f3a 71 w";
        Vpshrdw = "Vx Hx Wx ib", "66 0f3a 72 w i16";
        Vpshrdd = "Vx Hx Wxb ib", "66 0f3a 73";
        Vpshrdq = "Vx Hx Wxb ib", "66 0f3a 73 w";
        Vpshldvw = "+Vx Hx Wx", "66 0f38 70 w i16";
        Vpshldvd = "+Vx Hx Wxb", "66 0f38 71";
        Vpshldvq = "+Vx Hx Wxb", "66 0f38 71 w";
        Vpshrdvw = "+Vx Hx Wx", "66 0f38 72 w i16";
        Vpshrdvd = "+Vx Hx Wxb", "66 0f38 73";
        Vpshrdvq = "+Vx Hx Wxb", "66 0f38 73 w";
    }

    // Widening and narrowing integers.
    "sse4.1 avx/avx2 avx512bw", "i16" {
        Pmovsxbw = "Vx Wx/2", "66 0f38 20";
        Pmovzxbw = "Vx Wx/2", "66 0f38 30";
    }
    "sse4.1 avx/avx2 avx512f" {
        Pmovsxbd = "Vx Wx/4", "66 0f38 21";
        Pmovsxbq = "Vx Wx/8", "66 0f38 22";
        Pmovsxwd = "Vx Wx/2", "66 0f38 23";
        Pmovsxwq = "Vx Wx/4", "66 0f38 24";
        Pmovsxdq = "Vx Wx/2", "66 0f38 25";
        Pmovzxbd = "Vx Wx/4", "66 0f38 31";
        Pmovzxbq = "Vx Wx/8", "66 0f38 32";
        Pmovzxwd = "Vx Wx/2", "66 0f38 33";
        Pmovzxwq = "Vx Wx/4", "66 0f38 34";
        Pmovzxdq = "Vx Wx/2", "66 0f38 35";
    }
    "sse2 avx/avx2 avx512bw" {
        Packsswb = "Vx Hx Wx", "66 0f 63 i8";
        Packuswb = "Vx Hx Wx", "66 0f 67 i8";
        Packssdw = "Vx Hx Wxb", "66 0f 6b i16";
    }
    "sse4.1 avx/avx2 avx512bw" {
        Packusdw = "Vx Hx Wxb", "66 0f38 2b i16";
    }
    "- - avx512bw", "i8" {
        Vpmovuswb = "Wx/2 Vx", "f3 0f38 10";
        Vpmovswb = "Wx/2 Vx", "f3 0f38 20";
        Vpmovwb = "Wx/2 Vx", "f3 0f38 30";
    }
    "- - avx512f" {
        Vpmovusdb = "Wx/4 Vx", "f3 0f38 11";
        Vpmovusqb = "Wx/8 Vx", "f3 0f38 12";
        Vpmovusdw = "Wx/2 Vx", "f3 0f38 13";
        Vpmovusqw = "Wx/4 Vx", "f3 0f38 14";
        Vpmovusqd = "Wx/2 Vx", "f3 0f38 15";
        Vpmovsdb = "Wx/4 Vx", "f3 0f38 21";
        Vpmovsqb = "Wx/8 Vx", "f3 0f38 22";
        Vpmovsdw = "Wx/2 Vx", "f3 0f38 23";
        Vpmovsqw = "Wx/4 Vx", "f3 0f38 24";
        Vpmovsqd = "Wx/2 Vx", "f3 0f38 25";
        Vpmovdb = "Wx/4 Vx", "f3 0f38 31";
        Vpmovqb = "Wx/8 Vx", "f3 0f38 32";
        Vpmovdw = "Wx/2 Vx", "f3 0f38 33";
        Vpmovqw = "Wx/4 Vx", "f3 0f38 34";
        Vpmovqd = "Wx/2 Vx", "f3 0f38 35";
    }

    // Comparisons of integers, into vectors and into masks.
    "sse2 avx/avx2 -" {
        Pcmpeqb = "Vx Hx Wx", "66 0f 74 commutes";
        Pcmpeqw = "Vx Hx Wx", "66 0f 75 commutes";
        Pcmpeqd = "Vx Hx Wx", "66 0f 76 commutes";
        Pcmpgtb = "Vx Hx Wx", "66 0f 64";
        Pcmpgtw = "Vx Hx Wx", "66 0f 65";
        Pcmpgtd = "Vx Hx Wx", "66 0f 66";
    }
    "sse4.1 avx/avx2 -" {
        Pcmpeqq = "Vx Hx Wx", "66 0f38 29 commutes";
    }
    "sse4.2 avx/avx2 -" {
        Pcmpgtq = "Vx Hx Wx", "66 0f38 37";
    }
    "- - avx512bw" {
        PcmpeqbK = "Kx Hx Wx", "66 0f 74 i8 commutes";
        PcmpeqwK = "Kx Hx Wx", "66 0f 75 i16 commutes";
        PcmpgtbK = "Kx Hx Wx", "66 0f 64 i8";
        PcmpgtwK = "Kx Hx Wx", "66 0f 65 i16";
        Vpcmpub = "Kx Hx Wx ib", "66 0f3a 3e i8";
        Vpcmpuw = "Kx Hx Wx ib", "66 0f3a 3e w i16";
        Vpcmpb = "Kx Hx Wx ib", "66 0f3a 3f i8";
        Vpcmpw = "Kx Hx Wx ib", "66 0f3a 3f w i16";
        Vptestmb = "Kx Hx Wx", "66 0f38 26 i8 commutes";
        Vptestmw = "Kx Hx Wx", "66 0f38 26 w i16 commutes";
        Vptestnmb = "Kx Hx Wx", "f3 0f38 26 i8 commutes";
        Vptestnmw = "Kx Hx Wx", "f3 0f38 26 w i16 commutes";
    }
    "- - avx512f" {
        PcmpeqdK = "Kx Hx Wxb", "66 0f 76 commutes";
        PcmpeqqK = "Kx Hx Wxb", "66 0f38 29 w commutes";
        PcmpgtdK = "Kx Hx Wxb", "66 0f 66";
        PcmpgtqK = "Kx Hx Wxb", "66 0f38 37 w";
        Vpcmpud = "Kx Hx Wxb ib", "66 0f3a 1e";
        Vpcmpuq = "Kx Hx Wxb ib", "66 0f3a 1e w";
        Vpcmpd = "Kx Hx Wxb ib", "66 0f3a 1f";
        Vpcmpq = "Kx Hx Wxb ib", "66 0f3a 1f w";
        Vptestmd = "Kx Hx Wxb", "66 0f38 27 commutes";
        Vptestmq = "Kx Hx Wxb", "66 0f38 27 w commutes";
        Vptestnmd = "Kx Hx Wxb", "f3 0f38 27 commutes";
        Vptestnmq = "Kx Hx Wxb", "f3 0f38 27 w commutes";
    }
    "sse4.2 avx -", "flags unaligned" {
        Pcmpestrm = "<V128 W128 ib >xmm0 eax edx", "66 0f3a 60";
        Pcmpestri = "<V128 W128 ib >ecx eax edx", "66 0f3a 61";
        Pcmpistrm = "<V128 W128 ib >xmm0", "66 0f3a 62";
        Pcmpistri = "<V128 W128 ib >ecx", "66 0f3a 63";
    }

    // Between masks and vectors.
    "- - avx512bw", "unmasked" {
        Vpmovm2b = "Vx Nx", "f3 0f38 28 i8";
        Vpmovm2w = "Vx Nx", "f3 0f38 28 w i16";
        Vpmovb2m = "Kx Ux", "f3 0f38 29 i8";
        Vpmovw2m = "Kx Ux", "f3 0f38 29 w i16";
    }
    "- - avx512dq", "unmasked" {
        Vpmovm2d = "Vx Nx", "f3 0f38 38";
        Vpmovm2q = "Vx Nx", "f3 0f38 38 w";
        Vpmovd2m = "Kx Ux", "f3 0f38 39";
        Vpmovq2m = "Kx Ux", "f3 0f38 39 w";
    }
    "- - avx512cd", "unmasked" {
        Vpbroadcastmb2q = "Vx N8", "f3 0f38 2a w";
        Vpbroadcastmw2d = "Vx N16", "f3 0f38 3a";
    }

    // Masks, of 8, 16, 32 and 64 bits.
    "- avx512dq -" {
        Kmovb = "K8 Q8", "66 0f 90";
        KmovbStore = "M8 K8", "66 0f 91";
        KmovbFromInt = "K8 R32", "66 0f 92";
        KmovbToInt = "G32 N8", "66 0f 93";
        Kandb = "K8 J8 N8", "66 0f 41 l1";
        Kandnb = "K8 J8 N8", "66 0f 42 l1";
        Korb = "K8 J8 N8", "66 0f 45 l1";
        Kxnorb = "K8 J8 N8", "66 0f 46 l1";
        Kxorb = "K8 J8 N8", "66 0f 47 l1";
        Kaddb = "K8 J8 N8", "66 0f 4a l1";
        Knotb = "K8 N8", "66 0f 44";
        Kortestb = "<K8 N8", "66 0f 98 flags";
        Ktestb = "<K8 N8", "66 0f 99 flags";
        Kshiftrb = "K8 N8 ib", "66 0f3a 30";
        Kshiftlb = "K8 N8 ib", "66 0f3a 32";
        Kaddw = "K16 J16 N16", "0f 4a l1";
        Ktestw = "<K16 N16", "0f 99 flags";
    }
    "- avx512f -" {
        Kmovw = "K16 Q16", "0f 90";
        KmovwStore = "M16 K16", "0f 91";
        KmovwFromInt = "K16 R32", "0f 92";
        KmovwToInt = "G32 N16", "0f 93";
        Kandw = "K16 J16 N16", "0f 41 l1";
        Kandnw = "K16 J16 N16", "0f 42 l1";
        Korw = "K16 J16 N16", "0f 45 l1";
        Kxnorw = "K16 J16 N16", "0f 46 l1";
        Kxorw = "K16 J16 N16", "0f 47 l1";
        Knotw = "K16 N16", "0f 44";
        Kortestw = "<K16 N16", "0f 98 flags";
        Kshiftrw = "K16 N16 ib", "66 0f3a 30 w";
        Kshiftlw = "K16 N16 ib", "66 0f3a 32 w";
        Kunpckbw = "K16 J8 N8", "66 0f 4b l1";
    }
    "- avx512bw -" {
        Kmovd = "K32 Q32", "66 0f 90 w";
        KmovdStore = "M32 K32", "66 0f 91 w";
        KmovdFromInt = "K32 R32", "f2 0f 92";
        KmovdToInt = "G32 N32", "f2 0f 93";
        Kandd = "K32 J32 N32", "66 0f 41 w l1";
        Kandnd = "K32 J32 N32", "66 0f 42 w l1";
        Kord = "K32 J32 N32", "66 0f 45 w l1";
        Kxnord = "K32 J32 N32", "66 0f 46 w l1";
        Kxord = "K32 J32 N32", "66 0f 47 w l1";
        Kaddd = "K32 J32 N32", "66 0f 4a w l1";
        Knotd = "K32 N32", "66 0f 44 w";
        Kortestd = "<K32 N32", "66 0f 98 w flags";
        Ktestd = "<K32 N32", "66 0f 99 w flags";
        Kshiftrd = "K32 N32 ib", "66 0f3a 31";
        Kshiftld = "K32 N32 ib", "66 0f3a 33";
        Kunpckwd = "K32 J16 N16", "0f 4b l1";
        Kmovq = "K64 Q64", "0f 90 w";
        KmovqStore = "M64 K64", "0f 91 w";
        KmovqFromInt = "K64 R64", "f2 0f 92 w";
        KmovqToInt = "G64 N64", "f2 0f 93 w";
        Kandq = "K64 J64 N64", "0f 41 w l1";
        Kandnq = "K64 J64 N64", "0f 42 w l1";
        Korq = "K64 J64 N64", "0f 45 w l1";
        Kxnorq = "K64 J64 N64", "0f 46 w l1";
        Kxorq = "K64 J64 N64", "0f 47 w l1";
        Kaddq = "K64 J64 N64", "0f 4a w l1";
        Knotq = "K64 N64", "0f 44 w";
        Kortestq = "<K64 N64", "0f 98 w flags";
        Ktestq = "<K64 N64", "0f 99 w flags";
        Kshiftrq = "K64 N64 ib", "66 0f3a 31 w";
        Kshiftlq = "K64 N64 ib", "66 0f3a 33 w";
        Kunpckdq = "K64 J32 N32", "0f 4b w l1";
    }

    // Cryptography.
    "aes aes+avx/vaes+avx vaes+avx512f", "unmasked" {
        Aesenc = "Vx Hx Wx", "66 0f38 dc";
        Aesenclast = "Vx Hx Wx", "66 0f38 dd";
        Aesdec = "Vx Hx Wx", "66 0f38 de";
        Aesdeclast = "Vx Hx Wx", "66 0f38 df";
    }
    "aes aes+avx -" {
        Aesimc = "V128 W128", "66 0f38 db";
        Aeskeygenassist = "V128 W128 ib", "66 0f3a df";
    }
    "pclmul pclmul+avx/vpclmulqdq+avx vpclmulqdq+avx512f", "unmasked" {
        Pclmulqdq = "Vx Hx Wx ib", "66 0f3a 44";
    }
    "sha - -" {
        Sha1rnds4 = "+V128 W128 ib", "0f3a cc";
        Sha1nexte = "+V128 W128", "0f38 c8";
        Sha1msg1 = "+V128 W128", "0f38 c9";
        Sha1msg2 = "+V128 W128", "0f38 ca";
        Sha256rnds2 = "+V128 W128 xmm0", "0f38 cb";
        Sha256msg1 = "+V128 W128", "0f38 cc";
        Sha256msg2 = "+V128 W128", "0f38 cd";
    }
    "gfni gfni+avx gfni+avx512f", "i8" {
        Gf2p8mulb = "Vx Hx Wx", "66 0f38 cf commutes";
        Gf2p8affineqb = "Vx Hx Wxb ib", "66 0f3a ce vw";
        Gf2p8affineinvqb = "Vx Hx Wxb ib", "66 0f3a cf vw";
    }

    // General registers.
    "crc32 - -" {
        Crc32b = "+G32 E8", "f2 0f38 f0 narrow";
        Crc32w = "+G32 E16", "f2 0f38 f1 narrow";
        Crc32l = "+G32 E32", "f2 0f38 f1";
        Crc32q = "+G64 E64", "f2 0f38 f1 w";
    }
    "lzcnt - -", "flags" {
        Lzcntl = "G32 E32", "f3 0f bd";
        Lzcntq = "G64 E64", "f3 0f bd w";
    }
    "bmi - -", "flags" {
        Tzcntl = "G32 E32", "f3 0f bc";
        Tzcntq = "G64 E64", "f3 0f bc w";
    }
    "- bmi -", "flags" {
        Bextrl = "G32 E32 B32", "0f38 f7";
        Bextrq = "G64 E64 B64", "0f38 f7 w";
        Blsrl = "B32 E32", "0f38 f3 /1";
        Blsrq = "B64 E64", "0f38 f3 /1 w";
        Blsmskl = "B32 E32", "0f38 f3 /2";
        Blsmskq = "B64 E64", "0f38 f3 /2 w";
        Blsil = "B32 E32", "0f38 f3 /3";
        Blsiq = "B64 E64", "0f38 f3 /3 w";
    }
    "- bmi2 -" {
        Bzhil = "G32 E32 B32", "0f38 f5 flags";
        Bzhiq = "G64 E64 B64", "0f38 f5 w flags";
        Pdepl = "G32 B32 E32", "f2 0f38 f5";
        Pdepq = "G64 B64 E64", "f2 0f38 f5 w";
        Pextl = "G32 B32 E32", "f3 0f38 f5";
        Pextq = "G64 B64 E64", "f3 0f38 f5 w";
        Rorxl = "G32 E32 ib", "f2 0f3a f0";
        Rorxq = "G64 E64 ib", "f2 0f3a f0 w";
    }
    "sse2 - -" {
        Adcl = "+G32 E32 cf", "13 flags";
        Adcq = "+G64 E64 cf", "13 w flags";
        Sbbl = "+G32 E32 cf", "1b flags";
        Sbbq = "+G64 E64 cf", "1b w flags";
        Movntil = "M32 G32", "0f c3";
        Movntiq = "M64 G64", "0f c3 w";
    }

    // Counters and random numbers.
    "sse2 - -", "volatile" {
        Rdtsc = ">edx:eax", "0f 31";
        Rdtscp = ">edx:eax >ecx", "0f 01 =f9";
        Rdpmc = ">edx:eax ecx", "0f 33";
    }
    "rdrnd - -", "volatile flags" {
        RdrandW = "R16", "0f c7 /6 narrow";
        RdrandL = "R32", "0f c7 /6";
        RdrandQ = "R64", "0f c7 /6 w";
    }
    "rdseed - -", "volatile flags" {
        RdseedW = "R16", "0f c7 /7 narrow";
        RdseedL = "R32", "0f c7 /7";
        RdseedQ = "R64", "0f c7 /7 w";
    }
    "rdpid - -", "volatile" {
        Rdpid = "R64", "f3 0f c7 /7";
    }

    // Ordering, caches and waiting.
    "sse2 - -", "system" {
        Lfence = "", "0f ae =e8";
        Mfence = "", "0f ae =f0";
        Sfence = "", "0f ae =f8";
        Pause = "", "f3 90";
        Clflush = "<M8", "0f ae /7";
    }
    "clflushopt - -", "system" {
        Clflushopt = "<M8", "66 0f ae /7";
    }
    "clwb - -", "system" {
        Clwb = "<M8", "66 0f ae /6";
    }
    "cldemote - -", "system" {
        Cldemote = "<M8", "0f 1c /0";
    }
    "clzero - -", "system" {
        Clzero = "rax", "0f 01 =fc";
    }
    "wbnoinvd - -", "system" {
        Wbnoinvd = "", "f3 0f 09";
    }
    "serialize - -", "system" {
        Serialize = "", "0f 01 =e8";
    }
    "movdiri - -", "system" {
        Movdiril = "M32 G32", "0f38 f9 bare";
        Movdiriq = "M64 G64", "0f38 f9 w bare";
    }
    "movdir64b - -", "system" {
        Movdir64b = "<G64 M512", "66 0f38 f8";
    }
    "sse3 - -", "system" {
        Monitor = "rax ecx edx", "0f 01 =c8";
        Mwait = "eax ecx", "0f 01 =c9";
    }
    "mwaitx - -", "system" {
        Monitorx = "rax ecx edx", "0f 01 =fa";
        Mwaitx = "eax ecx ebx", "0f 01 =fb";
    }
    "waitpkg - -", "system" {
        Umonitor = "<R64", "f3 0f ae /6";
        Umwait = "<R32 edx:eax", "f2 0f ae /6 flags";
        Tpause = "<R32 edx:eax", "66 0f ae /6 flags";
    }
    "tsxldtrk - -", "system" {
        Xsusldtrk = "", "f2 0f 01 =e8";
        Xresldtrk = "", "f2 0f 01 =e9";
    }

    // The state of the processor.
    "sse2 avx -", "system" {
        Ldmxcsr = "<M32", "0f ae /2";
        Stmxcsr = "M32", "0f ae /3";
    }
    "- avx -", "volatile clears_vectors" {
        Vzeroupper = "", "0f 77";
        Vzeroall = "", "0f 77 l1";
    }
    "sse2 - -", "system" {
        Emms = "", "0f 77";
        Fxsave = "M8", "0f ae /0";
        Fxsave64 = "M8", "0f ae /0 w";
        Fxrstor = "<M8", "0f ae /1";
        Fxrstor64 = "<M8", "0f ae /1 w";
    }
    "xsave - -", "system" {
        Xgetbv = ">edx:eax ecx", "0f 01 =d0";
        Xsetbv = "ecx edx:eax", "0f 01 =d1";
        Xsave = "M8 edx:eax", "0f ae /4";
        Xsave64 = "M8 edx:eax", "0f ae /4 w";
        Xrstor = "<M8 edx:eax", "0f ae /5";
        Xrstor64 = "<M8 edx:eax", "0f ae /5 w";
    }
    "xsaveopt - -", "system" {
        Xsaveopt = "M8 edx:eax", "0f ae /6";
        Xsaveopt64 = "M8 edx:eax", "0f ae /6 w";
    }
    "xsavec - -", "system" {
        Xsavec = "M8 edx:eax", "0f c7 /4";
        Xsavec64 = "M8 edx:eax", "0f c7 /4 w";
    }
    "xsaves - -", "system" {
        Xsaves = "M8 edx:eax", "0f c7 /5";
        Xsaves64 = "M8 edx:eax", "0f c7 /5 w";
        Xrstors = "<M8 edx:eax", "0f c7 /3";
        Xrstors64 = "<M8 edx:eax", "0f c7 /3 w";
    }
    "fsgsbase - -", "system" {
        RdfsbaseL = "R32", "f3 0f ae /0";
        RdfsbaseQ = "R64", "f3 0f ae /0 w";
        RdgsbaseL = "R32", "f3 0f ae /1";
        RdgsbaseQ = "R64", "f3 0f ae /1 w";
        WrfsbaseL = "<R32", "f3 0f ae /2";
        WrfsbaseQ = "<R64", "f3 0f ae /2 w";
        WrgsbaseL = "<R32", "f3 0f ae /3";
        WrgsbaseQ = "<R64", "f3 0f ae /3 w";
    }
    "pku - -", "system" {
        Rdpkru = ">edx:eax ecx", "0f 01 =ee";
        Wrpkru = "eax ecx edx", "0f 01 =ef";
    }
    "ptwrite - -", "system" {
        Ptwritel = "<E32", "f3 0f ae /4";
        Ptwriteq = "<E64", "f3 0f ae /4 w";
    }
}
