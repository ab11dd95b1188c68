# The firmware of the emulated machine: it goes from reset to 64-bit mode, allows AVX-512, and calls `main`.
        .section .rom, "ax"
        .code16
start:  # One page of 1 GiB maps the addresses to themselves.
        movl    $0x2003, 0x1000
        movl    $0, 0x1004
        movl    $0x83, 0x2000
        movl    $0, 0x2004
        movl    $0x1000, %eax
        movl    %eax, %cr3
        # PAE, OSFXSR, OSXMMEXCPT and OSXSAVE.
        movl    $0x40620, %eax
        movl    %eax, %cr4
        # EFER.LME
        movl    $0xc0000080, %ecx
        rdmsr
        orl     $0x100, %eax
        wrmsr
        lgdtl   %cs:descriptors - start
        # Paging and protection.
        movl    $0x80000023, %eax
        movl    %eax, %cr0
        ljmpl   $8, $long_mode

        .code64
long_mode:
        movl    $0x90000, %esp
        # The state of x87, SSE, AVX and AVX-512.
        xorl    %ecx, %ecx
        xorl    %edx, %edx
        movl    $0xe7, %eax
        xsetbv
        call    main
        # No fault has a handler, so any ends the emulation.
        ud2

        .globl  putchar
putchar:
        movl    %edi, %eax
        outb    %al, $0xe9
        ret

descriptors:
        .word   15
        .long   descriptors
        .word   0
        .quad   0x00209b0000000000

        .code16
        .org    0xfff0
        ljmp    $0xf000, $0
        .org    0x10000

        .section .note.GNU-stack, "", @progbits
