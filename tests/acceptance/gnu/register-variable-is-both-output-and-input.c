// One local register variable may be both a "+r" output and an "r" input.
// targets: x86_64
#include <stdio.h>
int main(void) {
  register long v __asm__("r11") = 20;
  __asm__ volatile("addq %1, %0" : "+r"(v) : "r"(v));
  long r = v;
  printf("%ld\n", r);
  return 0;
}
