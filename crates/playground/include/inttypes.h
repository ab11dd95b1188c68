#ifndef __LIMPIDE_INTTYPES_H
#define __LIMPIDE_INTTYPES_H

#include <stdint.h>

#if __SIZEOF_LONG__ == 8
#define __LENGTH_64 "l"
#else
#define __LENGTH_64 "ll"
#endif

#define PRId8 "d"
#define PRIi8 "i"
#define PRIo8 "o"
#define PRIu8 "u"
#define PRIx8 "x"
#define PRIX8 "X"

#define PRId16 "d"
#define PRIi16 "i"
#define PRIo16 "o"
#define PRIu16 "u"
#define PRIx16 "x"
#define PRIX16 "X"

#define PRId32 "d"
#define PRIi32 "i"
#define PRIo32 "o"
#define PRIu32 "u"
#define PRIx32 "x"
#define PRIX32 "X"

#define PRId64 __LENGTH_64 "d"
#define PRIi64 __LENGTH_64 "i"
#define PRIo64 __LENGTH_64 "o"
#define PRIu64 __LENGTH_64 "u"
#define PRIx64 __LENGTH_64 "x"
#define PRIX64 __LENGTH_64 "X"

#define PRIdMAX "j" "d"
#define PRIiMAX "j" "i"
#define PRIoMAX "j" "o"
#define PRIuMAX "j" "u"
#define PRIxMAX "j" "x"
#define PRIXMAX "j" "X"

#define PRIdPTR "l" "d"
#define PRIiPTR "l" "i"
#define PRIoPTR "l" "o"
#define PRIuPTR "l" "u"
#define PRIxPTR "l" "x"
#define PRIXPTR "l" "X"

#define SCNd8 "hh" "d"
#define SCNi8 "hh" "i"
#define SCNo8 "hh" "o"
#define SCNu8 "hh" "u"
#define SCNx8 "hh" "x"

#define SCNd16 "h" "d"
#define SCNi16 "h" "i"
#define SCNo16 "h" "o"
#define SCNu16 "h" "u"
#define SCNx16 "h" "x"

#define SCNd32 "d"
#define SCNi32 "i"
#define SCNo32 "o"
#define SCNu32 "u"
#define SCNx32 "x"

#define SCNd64 __LENGTH_64 "d"
#define SCNi64 __LENGTH_64 "i"
#define SCNo64 __LENGTH_64 "o"
#define SCNu64 __LENGTH_64 "u"
#define SCNx64 __LENGTH_64 "x"

#define SCNdMAX "j" "d"
#define SCNiMAX "j" "i"
#define SCNoMAX "j" "o"
#define SCNuMAX "j" "u"
#define SCNxMAX "j" "x"

#define SCNdPTR "l" "d"
#define SCNiPTR "l" "i"
#define SCNoPTR "l" "o"
#define SCNuPTR "l" "u"
#define SCNxPTR "l" "x"

#endif
