// flags: -Wall
int never(void) {
    int total;
    return total + 1; // warning: 'total' is used before it is given a value
}
int sometimes(int x) {
    int sign;
    if (x > 0) sign = 1;
    else if (x < 0) sign = -1;
    return sign; // warning: 'sign' may be used before it is given a value
}
int accumulated(int n) {
    int sum;
    for (int i = 0; i < n; i++) sum += i; // warning: 'sum' is used
    return n;
}
int always(int x) {
    int sign;
    if (x) sign = 1;
    else sign = 0;
    return sign;
}
