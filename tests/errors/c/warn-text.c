// flags: -Wall -Wextra -Wunused-macros
/* One /* two */ // warning: inside a comment
// warning 4: takes the next line too
// A path: C:\
int lost;
const char *a = "what??!"; // warning: would mean '|'
const char *b = "/* what?\?! /*"; /* Really??! */

#define HAS_X defined(X)
#if HAS_X // warning: comes from a macro
#endif
#define IDLE 1 // warning: the macro 'IDLE' is not used
#define REPLACED 1 // warning: the macro 'REPLACED' is not used
#undef REPLACED
#define TESTED
#ifdef TESTED
#endif

/* ‮ left open */ // warning: never ended
const char *c = "⁦ left open ‬"; // warning: never ended
/* ‮ closed ‬, ⁦ ‫ closed together ⁩, and a mark ‏ */
const char *d = "\u202e";
int é; // warning: normal form
int é, q́;
