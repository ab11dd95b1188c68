/* For assembly under -fcf-protection: _CET_ENDBR starts each target of an indirect branch, and the note tells the
   linker which checks the object can run under. One object without it turns them off for the whole program. */
#if defined __ASSEMBLER__ && !defined _CET_H_INCLUDED
#define _CET_H_INCLUDED

#if defined __CET__ && (__CET__ & 1)
#define _CET_ENDBR endbr64
#else
#define _CET_ENDBR
#endif

#ifdef __CET__
    .pushsection .note.gnu.property, "a", @note
    .balign 8
    .long 4, 16, 5 /* The sizes of the name and of the property; NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .long 0xc0000002, 4, __CET__, 0 /* GNU_PROPERTY_X86_FEATURE_1_AND, its size, its bits, padding */
    .popsection
#endif

#endif
