// Each line multiplies the size of the type, which must be refused before anything walks it.
#define TWICE(type) __typeof__(void (*)(type, type))
#define SIXTEEN(from, to) typedef TWICE(TWICE(TWICE(TWICE(from)))) to
SIXTEEN(int, a);
SIXTEEN(a, b);
SIXTEEN(b, c);
SIXTEEN(c, d); // error: more than the limit of 65536
