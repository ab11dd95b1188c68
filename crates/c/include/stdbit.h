/* The C library's own header comes first. Without one there are no functions to link with, so these are static. */
#if __STDC_HOSTED__ && __has_include_next(<stdbit.h>)
#include_next <stdbit.h>
#elif !defined __STDC_VERSION_STDBIT_H__
#define __STDC_VERSION_STDBIT_H__ 202311L

#include <stddef.h>
#include <stdint.h>

#define __STDC_ENDIAN_LITTLE__ __ORDER_LITTLE_ENDIAN__
#define __STDC_ENDIAN_BIG__ __ORDER_BIG_ENDIAN__
#define __STDC_ENDIAN_NATIVE__ __BYTE_ORDER__

/* The type of a result, given that of the argument. */
#define __STDBIT_COUNT(type) unsigned int
#define __STDBIT_BOOL(type) _Bool
#define __STDBIT_SAME(type) type

#define __STDBIT_FUNCTION(result, name, builtin, type) \
    __extension__ static __inline__ result(type) name(type __value) { return builtin(__value); }
#define __STDBIT_FAMILY(result, name) \
    __STDBIT_FUNCTION(result, name##_uc, __builtin_##name, unsigned char) \
    __STDBIT_FUNCTION(result, name##_us, __builtin_##name, unsigned short) \
    __STDBIT_FUNCTION(result, name##_ui, __builtin_##name, unsigned int) \
    __STDBIT_FUNCTION(result, name##_ul, __builtin_##name, unsigned long) \
    __STDBIT_FUNCTION(result, name##_ull, __builtin_##name, unsigned long long)

__STDBIT_FAMILY(__STDBIT_COUNT, stdc_leading_zeros)
__STDBIT_FAMILY(__STDBIT_COUNT, stdc_leading_ones)
__STDBIT_FAMILY(__STDBIT_COUNT, stdc_trailing_zeros)
__STDBIT_FAMILY(__STDBIT_COUNT, stdc_trailing_ones)
__STDBIT_FAMILY(__STDBIT_COUNT, stdc_first_leading_zero)
__STDBIT_FAMILY(__STDBIT_COUNT, stdc_first_leading_one)
__STDBIT_FAMILY(__STDBIT_COUNT, stdc_first_trailing_zero)
__STDBIT_FAMILY(__STDBIT_COUNT, stdc_first_trailing_one)
__STDBIT_FAMILY(__STDBIT_COUNT, stdc_count_zeros)
__STDBIT_FAMILY(__STDBIT_COUNT, stdc_count_ones)
__STDBIT_FAMILY(__STDBIT_BOOL, stdc_has_single_bit)
__STDBIT_FAMILY(__STDBIT_COUNT, stdc_bit_width)
__STDBIT_FAMILY(__STDBIT_SAME, stdc_bit_floor)
__STDBIT_FAMILY(__STDBIT_SAME, stdc_bit_ceil)

#define stdc_leading_zeros(value) __builtin_stdc_leading_zeros(value)
#define stdc_leading_ones(value) __builtin_stdc_leading_ones(value)
#define stdc_trailing_zeros(value) __builtin_stdc_trailing_zeros(value)
#define stdc_trailing_ones(value) __builtin_stdc_trailing_ones(value)
#define stdc_first_leading_zero(value) __builtin_stdc_first_leading_zero(value)
#define stdc_first_leading_one(value) __builtin_stdc_first_leading_one(value)
#define stdc_first_trailing_zero(value) __builtin_stdc_first_trailing_zero(value)
#define stdc_first_trailing_one(value) __builtin_stdc_first_trailing_one(value)
#define stdc_count_zeros(value) __builtin_stdc_count_zeros(value)
#define stdc_count_ones(value) __builtin_stdc_count_ones(value)
#define stdc_has_single_bit(value) __builtin_stdc_has_single_bit(value)
#define stdc_bit_width(value) __builtin_stdc_bit_width(value)
#define stdc_bit_floor(value) __builtin_stdc_bit_floor(value)
#define stdc_bit_ceil(value) __builtin_stdc_bit_ceil(value)
#endif
