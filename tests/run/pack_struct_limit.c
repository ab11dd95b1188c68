// flags: -fpack-struct=2
struct limited { char c; long long n; };
#pragma pack(4)
struct raised { char c; long long n; };
#pragma pack()
struct again { char c; long long n; };

int main(void) { return sizeof(struct limited) != 10 || sizeof(struct raised) != 12 || sizeof(struct again) != 10; }
