#ifndef __LIMPIDE_STRINGS_H
#define __LIMPIDE_STRINGS_H

int strcasecmp(const char *, const char *) __attribute__((__nothrow__, __pure__));

#endif
