// Tools such as cgo read which lines have errors.
void first(void) {
    missing = 1; // error: 'missing' is not declared
    missing = 2;
}
void second(void) { __typeof__(missing) *pointer; } // error: 'missing' is not declared
void third(void) { unknown *pointer; } // error: unknown type name
void fourth(void) { unknown *pointer; } // error: unknown type name
void fifth(void) { int a = ) + skipped; } // error: expected an expression
void sixth(void) { skipped++; } // error: 'skipped' is not declared
