/* What differs between compilers, and what the processor can do. */

#if defined(__GNUC__) || defined(__clang__)
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 32")
#define USING(instructions) __attribute__((target(instructions)))
#else /* MSVC takes any intrinsic in any function, and unrolls as it sees fit. */
#define INLINE static __forceinline
#define UNROLL
#define USING(instructions)
#endif

#define RESTRICT __restrict

/* Without this GCC does all of a tile's integer products before their sums, and runs out of
 * registers. */
#if defined(__GNUC__) && !defined(__clang__) && defined(__x86_64__)
#define KEEP_IN_REGISTER(vector) __asm__ volatile("" : "+v"(vector))
#else
#define KEEP_IN_REGISTER(vector)
#endif

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define IS_X86
#include <immintrin.h>

#if defined(_MSC_VER)
#include <intrin.h>
static void ask_processor(int leaf, int *answer) { __cpuidex(answer, leaf, 0); }
#else
#include <cpuid.h>
static void ask_processor(int leaf, int *answer) {
    __cpuid_count(leaf, 0, answer[0], answer[1], answer[2], answer[3]);
}
#endif

USING("xsave") static int best_instruction_set(void) {
    const int fma_and_xsave = 1 << 12 | 1 << 27, avx2 = 1 << 5, avx512 = 1 << 16;
    int leaves[4], basic[4], extended[4];
    ask_processor(0, leaves);
    ask_processor(1, basic);
    if (leaves[0] < 7 || (basic[2] & fma_and_xsave) != fma_and_xsave) return 0;
    ask_processor(7, extended);
    const uint64_t saved_registers = _xgetbv(0); /* those that the operating system keeps */
    if (!(extended[1] & avx2) || (saved_registers & 0x6) != 0x6) return 0;
    return (extended[1] & avx512) && (saved_registers & 0xe0) == 0xe0 ? 2 : 1;
}

/* Asking takes microseconds in a virtual machine, so the answer is kept. */
static const int *extended_features(void) {
    static int answer[4], is_known;
    if (!is_known) {
        ask_processor(7, answer);
        is_known = 1;
    }
    return answer;
}

static int has_avx512_bytes(void) { return extended_features()[1] >> 30 & 1; }

static int has_vnni(void) { return extended_features()[2] >> 11 & 1; }

static int is_amd(void) {
    int vendor[4];
    ask_processor(0, vendor);
    return memcmp(vendor + 1, "Auth", 4) == 0;
}

#else
#if defined(__aarch64__) || defined(_M_ARM64)
#define IS_ARM
#include <arm_neon.h>
static int best_instruction_set(void) { return 1; }
#if defined(__ARM_FEATURE_DOTPROD)
#define ARM_DOT_PRODUCTS
static int has_dot_products(void) { return 1; }
#elif defined(__linux__) && defined(__GNUC__) && !defined(__clang__)
#include <sys/auxv.h>
#define ARM_DOT_PRODUCTS USING("arch=armv8.2-a+dotprod")
static int has_dot_products(void) { return (getauxval(AT_HWCAP) >> 20) & 1; }
#endif
#else
static int best_instruction_set(void) { return 0; }
#endif
static int is_amd(void) { return 0; }
#endif
