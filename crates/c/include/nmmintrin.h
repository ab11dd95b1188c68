/* SSE4.2. */
#include <smmintrin.h>
