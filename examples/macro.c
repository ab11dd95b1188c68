// The parser sees neither comments nor macros. Try `limpide show tokens`.
#define LIMIT 10
#define SQUARE(x) ((x) * (x))

int is_far(int x, int y) {
    return SQUARE(x) + SQUARE(y) >= LIMIT*LIMIT;
}

int main(void) {
    int a = 3, b = 4;
    return is_far(a+++b, 0x1F);
}
