// Each mistake gives one message, and the next is still found.
// says: add ';'
struct point {
    int x // error: expected ';'
    int y;
} // error: expected ';'
int distance(struct point p) {
    int total = p.x + p.y // error: expected ';'
    if (total > (1 + 2) { // error: expected ')'
        total = 3 +; // error: expected an expression
    }
    for (int i = 0; i < ; i++) // error: expected an expression
        total += i;
    int table[] = {1, 2 3}; // error: expected ','
    total += table[0] + sizeof table;
    distance(p p); // error: expected ',' or ')'
    else total = 0; // error: follows no 'if'
    return total;
}
} // error: closes nothing
return 0; // error: cannot be outside a function
int last(void) { return missing; } // error: 'missing' is not declared
