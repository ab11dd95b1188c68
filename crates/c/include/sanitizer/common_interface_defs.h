/* What the run-time libraries of all the sanitizers offer to a program. */
#ifndef SANITIZER_COMMON_INTERFACE_DEFS_H
#define SANITIZER_COMMON_INTERFACE_DEFS_H
#include <stddef.h>
#include <stdint.h>

/* Programs that include this header test for a sanitizer with Clang's operator. */
#ifndef __has_feature
#define __has_feature(name) 0
#endif

/* Reports. */
void __sanitizer_set_report_path(const char *);
const char *__sanitizer_get_report_path(void);
void __sanitizer_set_report_fd(void *);
void __sanitizer_report_error_summary(const char *);
void __sanitizer_set_death_callback(void (*)(void));
int __sanitizer_acquire_crash_state(void);
void __sanitizer_print_stack_trace(void);
void __sanitizer_print_memory_profile(size_t, size_t);

/* Names for addresses. */
void __sanitizer_symbolize_pc(void *, const char *, char *, size_t);
void __sanitizer_symbolize_global(void *, const char *, char *, size_t);
int __sanitizer_get_module_and_offset_for_pc(void *, char *, size_t, void **);

/* Checked accesses at any alignment. */
uint16_t __sanitizer_unaligned_load16(const void *);
uint32_t __sanitizer_unaligned_load32(const void *);
uint64_t __sanitizer_unaligned_load64(const void *);
void __sanitizer_unaligned_store16(void *, uint16_t);
void __sanitizer_unaligned_store32(void *, uint32_t);
void __sanitizer_unaligned_store64(void *, uint64_t);

/* A growing array, of which only the start is in use. */
void __sanitizer_annotate_contiguous_container(const void *, const void *, const void *, const void *);
int __sanitizer_verify_contiguous_container(const void *, const void *, const void *);
const void *__sanitizer_contiguous_container_find_bad_address(const void *, const void *, const void *);

/* A change of stacks. */
void __sanitizer_start_switch_fiber(void **, const void *, size_t);
void __sanitizer_finish_switch_fiber(void *, const void **, size_t *);

#endif
