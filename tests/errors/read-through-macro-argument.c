// flags: -Wall
#define COUNT_TO(counter, end) for (counter = 0; counter < end; counter++)
#define CLEAR(name) name = 0

void f(void) {
    int read;
    int unread; // warning: set but never read
    COUNT_TO(read, 3);
    CLEAR(unread);
}
