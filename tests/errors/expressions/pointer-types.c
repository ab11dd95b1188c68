// flags: -O2 -Wstrict-aliasing -Wcast-function-type
// Pointers that promise an alignment or a type that their object lacks.
#include <stdio.h>
#include <string.h>
struct s { int a, b; char name[8]; };
struct __attribute__((packed)) p { char c; int i; int array[2]; char text[2]; struct s inner; };
struct __attribute__((packed, aligned(4))) q { int first; char c; int second; };
#pragma pack(push, 1)
struct pp { char c; int i; };
#pragma pack(pop)
int r, numbers[8], grid[2][4], function(void); char bytes[8];
void needs(int *, int *) __attribute__((nonnull(2)));

void pointers(struct p *p, struct q *q, struct pp *pp, float f, long l, int *ip, const int (*rows)[4], struct s s, char *text) {
    ip = &p->i; // warning: may lack the alignment
    ip = p->array; // warning: may lack the alignment
    ip = &p->array[1]; // warning: may lack the alignment
    ip = &p->inner.a; // warning: may lack the alignment
    ip = (int *)&p->i; // warning: may lack the alignment
    ip = (void *)&p->i; // warning: may lack the alignment
    text = (char *)&p->i;
    text = p->text;
    ip = r ? &p->i : ip; // warning: may lack the alignment
    ip = &q->first;
    ip = &q->second; // warning: may lack the alignment
    ip = &pp->i;
    ip = (int *)p; // warning: may lack the alignment
    ip = p->array + 1;
    needs(&p->i, ip); // warning: may lack the alignment
    memcpy(&p->i, ip, 4);
    r = *&p->i;
    r = p->array[1];
    r = *(int *)&f; // warning: is accessed as
    r = *(unsigned *)&r;
    r = *(char *)&f;
    r = *(int *)&l; // warning: is accessed as
    r = *(long long *)&l; // warning: is accessed as
    r = ((int *)&f)[0]; // warning: is accessed as
    r = ((short *)&l)[1];
    r = *(int *)(void *)&f; // warning: is accessed as
    r = *(int *)bytes;
    r = *(int *)&bytes;
    r = *(int *)&bytes[0];
    r = *(short *)numbers; // warning: is accessed as
    r = *(int *)&s;
    r = *(float *)&s;
    r = *(float *)&s.b; // warning: is accessed as
    r = *(int *)s.name;
    r = *(float *)&p->i; // warning: is accessed as
    r = *(float *)&ip[1];
    r = *(float *)&numbers[1]; // warning: is accessed as
    r = *(float *)ip;
    r = ((struct s *)&r)->a;
    r = ((struct s *)bytes)->a;
    r = *(void **)&ip != 0;
    r = *(char **)&ip != 0; // warning: is accessed as
    r = *(const int **)&ip != 0;
    r = *(long *)&ip; // warning: is accessed as
    ip = (int *)&f;
    ip = &*(int *)&f; // warning: is accessed as
    int (*writable)[4] = rows; rows = writable; // warning: discards 'const'
    void *any = rows; ip = any; // warning: discards 'const'
}

void casts(int (*f)(int), void (*any)(void), int (*old)(), int (*pointer)(char *), int (*more)(int, ...)) {
    any = (void (*)(void))f;
    f = (int (*)(int))any;
    r = !(int (*)(long))f; // warning: cannot be called as that
    r = !(int (*)(unsigned))f;
    r = !(int (*)(short))f; // warning: cannot be called as that
    r = !(void (*)(int))f; // warning: cannot be called as that
    r = !(long (*)(int))f; // warning: cannot be called as that
    r = !(unsigned (*)(int))f;
    r = !(int (*)(int, int))f; // warning: cannot be called as that
    r = !(int (*)(void))f; // warning: cannot be called as that
    r = !(int (*)(int))old;
    r = !(void (*)(int))old; // warning: cannot be called as that
    r = !(int (*)(struct s *))pointer;
    r = !(int (*)(long))pointer; // warning: cannot be called as that
    r = !(int (*)(int, int))more;
}
