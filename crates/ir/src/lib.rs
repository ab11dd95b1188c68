//! Three-address code, its builder, text form, verifier and constant arithmetic.
