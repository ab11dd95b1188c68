//! Control flow, dominators, loops, frequencies, aliasing and dataflow.
