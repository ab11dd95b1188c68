// says: did you mean 'counter'?
// says: did you mean 'struct node'?
// says: did you mean 'next'?
// says: did you mean '->'?
// says: did you mean 'return'?
// says: did you mean 'unsigned'?
// says: did you mean 'done'?
// says: add '#include <stdint.h>'
// says: add '#include <stdio.h>'
// says: add '#include <stddef.h>'
// says: take the address with '&'
struct node { struct node *next; };
node *head; // error: unknown type name 'node'
uint32_t hash(uint32_t seed); // error: unknown type name 'uint32_t'
unsinged flags; // error: unknown type name 'unsinged'
void visit(struct node *);
int walk(struct node *p) {
    int counter = 0;
    countr++; // error: 'countr' is not declared
    countr++;
    p = p->nxet; // error: no member 'nxet'
    p = p.next; // error: is a pointer
    p = NULL; // error: 'NULL' is not declared
    puts("x"); // warning: implicit declaration of function 'puts'
    visit(*p); // error: incompatible types when passing
    retrun counter; // error: 'retrun' is not declared
}
void jump(void) {
    goto dnoe; // error: the label 'dnoe' is not defined
done:;
}
