// flags: -std=c11 -Wtrigraphs -Wbidi-chars=any,ucn -Werror=normalized=nfkc -Wfatal-errors
const char *a = "what??!"; // warning: means '|'
const char *b = "\u202e\u202c"; // warning: changes the direction // warning: changes the direction
int \u00b5; // error: normal form
int \u00b5m;
// says: -Wfatal-errors
