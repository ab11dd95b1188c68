// flags: -O2 -Wconversion -Warith-conversion -Wformat -Wformat-signedness -Wshift-overflow=2 -Wstrict-aliasing=2
// The higher levels of some warnings.
#include <stdio.h>
int *stricter(int i, unsigned u, unsigned char byte, _Complex double z) {
    static float real;
    static double wide;
    byte = byte + 1; // warning: may change the value
    byte = byte / 2;
    wide = z; // warning: imaginary part
    printf("%u", i); // warning: expects 'unsigned int'
    printf("%d", u); // warning: expects 'int'
    printf("%u %d %x %f", u, i, byte, wide);
    i = 1 << 31; // warning: does not fit
    i = 1 << 30;
    return (int *)&real; // warning: is accessed as
}
