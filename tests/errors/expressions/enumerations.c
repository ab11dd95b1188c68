// flags: -Wenum-compare -Wenum-conversion
// One enumeration in the place of another.
#include <limits.h>
#include <stdbool.h>
enum fruit { APPLE, PEAR }; enum tool { SAW, AXE }; enum { LOOSE }; enum sign { MINUS = -1 };
typedef enum { NORTH } heading;
struct bits { unsigned three : 3; int small : 3; unsigned long wide : 40; enum fruit fruit : 2; } bits;
int r; long wide; void eat(enum fruit);

enum fruit enumerations(enum fruit f, enum tool t, heading h, int i) {
    r = f == t; // warning: is compared with
    r = f < t; // warning: is compared with
    r = f == SAW; // warning: is compared with
    r = APPLE == SAW; // warning: is compared with
    r = f == h; // warning: is compared with
    r = f == (enum fruit)t;
    r = (int)f == (int)t;
    r = bits.fruit == t; // warning: is compared with
    r = i ? f : t;
    f = t; // warning: is converted to
    f = SAW; // warning: is converted to
    f = (SAW); // warning: is converted to
    f = LOOSE; // warning: is converted to
    f = NORTH; // warning: is converted to
    h = f; // warning: is converted to
    f = i;
    f = i ? SAW : AXE; // warning: is converted to
    f = i ? t : t; // warning: is converted to
    f = SAW | AXE;
    f = (enum fruit)t;
    f = (enum tool)i; // warning: is converted to
    bits.fruit = t;
    f |= t;
    eat(t); // warning: is converted to
    eat(AXE); // warning: is converted to
    enum fruit copy = t; eat(copy); // warning: is converted to
    return SAW; // warning: is converted to
}
