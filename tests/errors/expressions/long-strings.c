/* flags: -std=c89 -pedantic */
#define TEN "0123456789"
#define FIFTY TEN TEN TEN TEN TEN
#define MOST FIFTY FIFTY FIFTY FIFTY FIFTY FIFTY FIFTY FIFTY FIFTY FIFTY "012345678"
const char *fits = MOST;
const char *too_long = "9" MOST; /* warning: 510 characters */
