x = a + b * c   // error: at most one operator
if x goto       // error: expected a label
i32 y = 2.5         // error: expected i32, found f64
z = call f, 2   // error: takes 2 parameters
L: L: return x  // error: defined twice
