/* Compiles the header that ROUTINES names once for each instruction set, after _panels.h. Both
 * see NAMED(name), TARGET, LANES (floats in a vector) and ROWS (rows whose sums fit in registers).
 * CHOOSE picks among the results at run time. */

#define NAMED(name) name##_portable
#define TARGET
#define LANES 4
#if defined(__aarch64__)
#define ROWS 3
#else
#define ROWS 1
#endif
#include "_panels.h"
#include ROUTINES
#undef NAMED
#undef TARGET
#undef LANES
#undef ROWS

#if defined(__x86_64__)
#define NAMED(name) name##_avx2
#define TARGET __attribute__((target("avx2,fma")))
#define LANES 8
#define ROWS 3
#include "_panels.h"
#include ROUTINES
#undef NAMED
#undef TARGET
#undef LANES
#undef ROWS

#define NAMED(name) name##_avx512
#define TARGET __attribute__((target("avx512f,avx2,fma")))
#define LANES 16
#define ROWS 12
#include "_panels.h"
#include ROUTINES
#undef NAMED
#undef TARGET
#undef LANES
#undef ROWS
#endif
