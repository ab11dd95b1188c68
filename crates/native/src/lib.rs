//! Machine code, register allocation and ELF objects.
