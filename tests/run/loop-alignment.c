// A small hot loop is moved so that it lies in one cache line, and a larger one starts at a multiple of 16 bytes.
// x86_64 has: .p2align 6,,
// x86_64 has: .p2align 4,,10
// aarch64 has: .p2align 6,,
// aarch64 has: .p2align 4,,10
// prints: 3 3
#include <stdio.h>

struct node { struct node *next; };

__attribute__((noipa)) int length(struct node *list) {
    int count = 0;
    for (; list; list = list->next) count++;
    return count;
}

static int visits;
__attribute__((noipa)) void visit(struct node *node) { visits++; }

__attribute__((noipa)) void visit_all(struct node *list) {
    for (; list; list = list->next) visit(list);
}

int main(void) {
    struct node third = {0}, second = {&third}, first = {&second};
    visit_all(&first);
    printf("%d %d\n", length(&first), visits);
}
