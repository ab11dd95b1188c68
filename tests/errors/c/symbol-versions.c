__attribute__((symver("a"))) int a; // error: is written "name@node"
__attribute__((symver("b@@@V"))) int b; // error: is written "name@node"
__attribute__((symver("c@V"))) int c(void); // error: must be defined in this file
__attribute__((symver("d@V"), used)) static int d; // error: must have external linkage
__attribute__((symver("e@V"), common)) int e; // error: no common symbol
__attribute__((symver("f@V"), visibility("hidden"))) int f; // error: default visibility
__attribute__((symver("g@V"))) int g;
__attribute__((symver("g@V"))) int h; // error: defined twice
