// An `ms_abi` function preserves rsi, rdi and xmm6 to xmm15, whatever its frame is like and whatever it calls.
// targets: x86_64
// prints: 1 1 1 1 1 1
#include <stdio.h>
#include <string.h>

#define MS __attribute__((ms_abi, noipa))
#define EACH(what) ".irp n,6,7,8,9,10,11,12,13,14,15\n" what "\n.endr\n"

// Fills those registers, calls the function with 1, and tells whether they are all as they were.
__attribute__((naked)) static int survives(__attribute__((ms_abi)) void (*function)(int)) {
    __asm__("sub $40, %rsp; mov %rdi, %rax; mov $1, %ecx; mov $-1, %rsi; mov $-1, %rdi\n"
            EACH("pcmpeqd %xmm\\n, %xmm\\n")
            "call *%rax\n"
            EACH("pand %xmm\\n, %xmm6")
            "pmovmskb %xmm6, %eax; cmp $0xffff, %eax; sete %al; movzbl %al, %eax\n"
            "and %esi, %eax; and %edi, %eax; add $40, %rsp; ret");
}

__attribute__((noipa)) static void spoil(void *escaped) {
    __asm__ volatile("xor %%esi, %%esi; xor %%edi, %%edi\n" EACH("pxor %%xmm\\n, %%xmm\\n") ::: "rsi", "rdi",
                     "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
}

static struct { char bytes[4000]; } volatile from, to;

MS static void last_call(int n) { spoil(0); }
MS static void sometimes(int n) { if (n) spoil(&n); }
MS static void dynamic(int n) { char room[n * 100]; memset(room, 0, n * 100); spoil(room); }
MS static void aligned(int n) { _Alignas(64) char room[64] = {0}; spoil(room); }
MS static void copies(int n) { to = from; }
MS static void leaf(int n) { __asm__ volatile("xor %%esi, %%esi; pxor %%xmm9, %%xmm9" ::: "rsi", "xmm9"); }

int main(void) {
    printf("%d %d %d ", survives(last_call), survives(sometimes), survives(dynamic));
    printf("%d %d %d\n", survives(aligned), survives(copies), survives(leaf));
}
