// flags: --target=wasm32-wasi
_Atomic struct { char bytes[3]; } odd; // error: 3 bytes is not supported
struct wrapper { int value; };
_Atomic struct wrapper whole;
void take(_Atomic struct wrapper argument); // error: by value is not supported

typedef _Atomic struct completed_later early;
struct completed_later { char bytes[3]; }; // error: pad it to 4 or 8
