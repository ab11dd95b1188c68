// The library asks this before it looks for leaks.
int __lsan_is_turned_off(void) { return 1; }
